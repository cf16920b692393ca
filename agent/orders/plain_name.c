#include "agent/orders/plain_name.h"

#include <ctype.h>

#include "lib/base/text.h"

#define MAX_NAME_BYTES 255
#define MAX_SHOWN_BYTES 64

int plain_name_check(const char *what, const char *name, const char *punctuation, Error *error) {
    bool is_plain = name && isalnum((unsigned char)name[0]) && strlen(name) <= MAX_NAME_BYTES;
    for (const char *c = name; is_plain && *c; c++)
        is_plain = isalnum((unsigned char)*c) || strchr(punctuation, *c);
    if (is_plain)
        return 0;
    AUTO(free) char *shown = text_clean_line(name ?: "", MAX_SHOWN_BYTES);
    return error_set(
        error, EINVAL,
        "\"%s\" is not a valid name for a %s: it must be letters, digits and any of \"%s\", and start with a "
        "letter or digit",
        shown, what, punctuation);
}
