/* Time. Deadlines use the monotonic clock; the wall clock is only for what people and other machines read. */
#pragma once

#include "lib/base/alloc.h"

typedef uint64_t Usec;
#define MILLISECONDS(count) ((Usec)(count)*1000)
#define SECONDS(count) (MILLISECONDS(count) * 1000)
#define MINUTES(count) (SECONDS(count) * 60)

/* Seconds since 1970; 0 is "not set". */
typedef struct Timestamp {
    int64_t seconds;
} Timestamp;

Usec clock_monotonic(void);
Usec clock_wall(void);
Timestamp timestamp_now(void);

/* RFC 3339. The results are allocated; the second has the six decimals of a Kubernetes MicroTime. */
char *timestamp_format(Timestamp when);
char *clock_format_micro(Usec wall);
MUST_USE bool timestamp_parse(const char *text, Timestamp *ret);

/* "45s", "12m", "3h", "5d"; allocated. */
char *clock_format_duration(int64_t seconds);
/* "90s", "10m", "1h30m", "7d", or seconds with no unit, as kubectl takes them; up to about 30 years. */
MUST_USE bool clock_parse_duration(const char *text, int64_t *ret_seconds);
