#include "lib/base/text.h"

#include <ctype.h>
#include <errno.h>

const char *text_after_prefix(const char *text, const char *prefix) {
    size_t length = strlen(prefix);
    return text && strncmp(text, prefix, length) == 0 ? text + length : NULL;
}

bool text_has_suffix(const char *text, const char *suffix) {
    return text && strlen(text) >= strlen(suffix) && streq(text + strlen(text) - strlen(suffix), suffix);
}

char *text_trim(char *text) {
    if (!text)
        return NULL;
    const char *start = text;
    while (isspace((unsigned char)*start))
        start++;
    size_t length = strlen(start);
    while (length > 0 && isspace((unsigned char)start[length - 1]))
        length--;
    memmove(text, start, length);
    text[length] = '\0';
    return text;
}

char *text_lower(char *text) {
    for (char *c = text; c && *c; c++)
        *c = (char)tolower((unsigned char)*c);
    return text;
}

char *text_replace(char *text, char from, char to) {
    for (char *at = text; at && (at = strchr(at, from)); at++)
        *at = to;
    return text;
}

/* The length of the UTF-8 character at `bytes`, or 0 if there is none. */
static size_t decode_character(const unsigned char *bytes, size_t size, uint32_t *ret) {
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    *ret = bytes[0];
    if (bytes[0] < 0x80)
        return 1;

    size_t length = bytes[0] >= 0xf0 ? 4 : bytes[0] >= 0xe0 ? 3 : 2;
    if (bytes[0] < 0xc0 || bytes[0] >= 0xf8 || length > size)
        return 0;
    *ret &= 0x7fU >> length;
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        *ret = *ret << 6 | (bytes[i] & 0x3f);
    }
    bool surrogate = *ret >= 0xd800 && *ret <= 0xdfff;
    return *ret < smallest[length] || *ret > 0x10ffff || surrogate ? 0 : length;
}

static bool steers_terminal(uint32_t c) {
    return c < 0x20 || (c >= 0x7f && c <= 0x9f) || (c >= 0x2028 && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
}

static char *clean(const char *data, size_t size, size_t max_bytes, bool keep_lines) {
    char *out = xmalloc((size < max_bytes ? size : max_bytes) + 1);
    size_t used = 0;
    for (size_t at = 0; at < size;) {
        uint32_t c;
        size_t length = decode_character((const unsigned char *)data + at, size - at, &c);
        const char *piece = data + at;
        at += length ?: 1;
        if (length > 0 && (c == '\n' || c == '\t' || c == '\r')) {
            if (!keep_lines)
                piece = " ";
            else if (c == '\r')
                continue;
        } else if (length == 0 || steers_terminal(c)) {
            piece = "?";
            length = 1;
        }
        if (length > max_bytes - used)
            break;
        memcpy(out + used, piece, length);
        used += length;
    }
    out[used] = '\0';
    return out;
}

char *text_clean_line(const char *text, size_t max_bytes) {
    return text ? clean(text, strlen(text), max_bytes, false) : NULL;
}

char *text_clean_block(const char *data, size_t size, size_t max_bytes) {
    return clean(data, size, max_bytes, true);
}

bool text_parse_int(const char *text, int base, int64_t *ret) {
    if (text_is_empty(text))
        return false;
    char *end;
    errno = 0;
    long long value = strtoll(text, &end, base);
    if (errno != 0 || *end)
        return false;
    *ret = value;
    return true;
}

bool text_parse_quantity(const char *text, int64_t *ret) {
    static const struct {
        const char *suffix;
        long double factor;
    } units[] = {
        {"", 1},      {"m", 1e-3L},   {"k", 1e3},     {"M", 1e6},     {"G", 1e9},     {"T", 1e12},    {"P", 1e15},
        {"E", 1e18L}, {"Ki", 0x1p10}, {"Mi", 0x1p20}, {"Gi", 0x1p30}, {"Ti", 0x1p40}, {"Pi", 0x1p50}, {"Ei", 0x1p60},
    };
    if (text_is_empty(text) || !strchr("0123456789.+", text[0]) || strpbrk(text, "xXnN"))
        return false;
    char *suffix;
    long double number = strtold(text, &suffix);
    for (size_t i = 0; suffix != text && i < ARRAY_SIZE(units); i++) {
        long double value = number * units[i].factor;
        if (!streq(suffix, units[i].suffix) || value >= 0x1p63L)
            continue;
        /* The margin keeps a decimal fraction's binary error from rounding a whole number up. */
        *ret = (int64_t)value + (value - (long double)(int64_t)value > 1e-4L);
        return true;
    }
    return false;
}

char *text_format_bytes(int64_t bytes) {
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    double value = (double)bytes;
    size_t unit = 0;
    for (; value >= 1024 && unit + 1 < ARRAY_SIZE(units); unit++)
        value /= 1024;
    bool whole = value >= 100 || (int64_t)(value * 10 + 0.5) % 10 == 0;
    return xasprintf("%.*f %s", whole ? 0 : 1, value, units[unit]);
}

bool text_is_dns_subdomain(const char *text) {
    if (text_is_empty(text) || strlen(text) > 253)
        return false;
    for (;;) {
        size_t length = strspn(text, "abcdefghijklmnopqrstuvwxyz0123456789-");
        if (length == 0 || text[0] == '-' || text[length - 1] == '-')
            return false;
        if (text[length] != '.')
            return text[length] == '\0';
        text += length + 1;
    }
}

bool text_is_dns_label(const char *text) {
    return text_is_dns_subdomain(text) && strlen(text) <= 63 && !strchr(text, '.');
}
