/* Strings: comparing, cleaning, parsing and formatting. A NULL string means "not set". Whatever returns `char *`
 * allocates it, unless it says otherwise. */
#pragma once

#include <string.h>

#include "lib/base/alloc.h"

static inline bool streq(const char *a, const char *b) {
    return a == b || (a && b && strcmp(a, b) == 0);
}

static inline bool text_is_empty(const char *text) {
    return !text || !text[0];
}

/* The rest of `text` after `prefix`, or NULL if it does not start so. */
const char *text_after_prefix(const char *text, const char *prefix);
bool text_has_suffix(const char *text, const char *suffix);

/* These three work in place, and return their argument. */
char *text_trim(char *text);
char *text_lower(char *text);
char *text_replace(char *text, char from, char to);

/* Make outside text safe for JSON and terminals: bytes that are not UTF-8, control characters and direction overrides
 * become '?', and the result is cut between characters to `max_bytes`. A line has blanks for tabs and line ends; a
 * block keeps tabs and newlines, and may hold NUL bytes on the way in. */
char *text_clean_line(const char *text, size_t max_bytes);
char *text_clean_block(const char *data, size_t size, size_t max_bytes);

/* The whole of `text` as a number; `base` is as for strtoll(). */
MUST_USE bool text_parse_int(const char *text, int base, int64_t *ret);
/* A Kubernetes quantity that is not negative ("256Gi", "1.5T", "1e9"), rounded up. */
MUST_USE bool text_parse_quantity(const char *text, int64_t *ret);
/* No memory or disk is under a MiB, so such a size was meant in another unit. */
static inline bool quantity_lacks_unit(int64_t bytes) {
    return bytes > 0 && bytes < 1024 * INT64_C(1024);
}
/* "32 GiB", "1.7 TiB" */
char *text_format_bytes(int64_t bytes);

/* RFC 1123, in lower case, as Kubernetes wants it of namespaces (a label) and of most other names (a subdomain). */
bool text_is_dns_label(const char *text);
bool text_is_dns_subdomain(const char *text);
