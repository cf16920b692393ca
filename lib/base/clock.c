#include "lib/base/clock.h"

#include <inttypes.h>
#include <string.h>
#include <time.h>

#define DATE_AND_TIME "%Y-%m-%dT%H:%M:%S"
#define MAX_DURATION_SECONDS 1000000000

static Usec read_clock(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return SECONDS(now.tv_sec) + (Usec)now.tv_nsec / 1000;
}

Usec clock_monotonic(void) {
    return read_clock(CLOCK_MONOTONIC);
}

Usec clock_wall(void) {
    return read_clock(CLOCK_REALTIME);
}

Timestamp timestamp_now(void) {
    return (Timestamp){(int64_t)(clock_wall() / SECONDS(1))};
}

static char *format_utc(time_t seconds, const char *fraction) {
    struct tm parts = {0};
    char text[64];
    gmtime_r(&seconds, &parts);
    strftime(text, sizeof text, DATE_AND_TIME, &parts);
    return xasprintf("%s%sZ", text, fraction);
}

char *timestamp_format(Timestamp when) {
    return format_utc(when.seconds, "");
}

char *clock_format_micro(Usec wall) {
    AUTO(free) char *fraction = xasprintf(".%06" PRIu64, wall % SECONDS(1));
    return format_utc((time_t)(wall / SECONDS(1)), fraction);
}

bool timestamp_parse(const char *text, Timestamp *ret) {
    struct tm parts = {0};
    const char *rest = text ? strptime(text, DATE_AND_TIME, &parts) : NULL;
    if (rest && *rest == '.')
        rest += 1 + strspn(rest + 1, "0123456789");
    if (rest)
        rest = strptime(rest, "%z", &parts);
    if (!rest || *rest)
        return false;
    long offset = parts.tm_gmtoff; /* timegm() resets it */
    ret->seconds = timegm(&parts) - offset;
    return true;
}

char *clock_format_duration(int64_t seconds) {
    if (seconds < 120)
        return xasprintf("%" PRId64 "s", seconds);
    if (seconds < 120 * 60)
        return xasprintf("%" PRId64 "m", seconds / 60);
    if (seconds < 48 * 3600)
        return xasprintf("%" PRId64 "h", seconds / 3600);
    return xasprintf("%" PRId64 "d", seconds / 86400);
}

bool clock_parse_duration(const char *text, int64_t *ret_seconds) {
    static const char units[] = "smhd";
    static const int64_t unit_seconds[] = {1, 60, 3600, 86400};
    const char *rest = text;
    *ret_seconds = 0;
    do {
        char *end;
        long long count = strtoll(rest, &end, 10);
        const char *unit = *end ? strchr(units, *end) : rest == text ? units : NULL;
        if (end == rest || !unit || count < 0 || count > MAX_DURATION_SECONDS)
            return false;
        *ret_seconds += count * unit_seconds[unit - units];
        rest = *end ? end + 1 : end;
    } while (*rest && *ret_seconds <= MAX_DURATION_SECONDS);
    return *ret_seconds <= MAX_DURATION_SECONDS;
}
