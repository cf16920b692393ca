#include "agent/disks/lvm_text.h"

#include "lib/base/text.h"

#define MAX_DEPTH 8
#define BLANKS " \t\r\n"

static void skip_blanks(const char **at) {
    for (*at += strspn(*at, BLANKS); **at == '#'; *at += strspn(*at, BLANKS))
        *at += strcspn(*at, "\n");
}

static bool take(const char **at, char mark) {
    skip_blanks(at);
    return **at == mark && ++*at;
}

/* NULL if none is next; allocated. */
static char *take_word(const char **at) {
    skip_blanks(at);
    size_t length = strcspn(*at, BLANKS "#={}[],\"");
    *at += length;
    return length > 0 ? xstrndup(*at - length, length) : NULL;
}

/* Escapes stay as they are: no name or UUID has one. */
static json_t *take_scalar(const char **at) {
    if (take(at, '"')) {
        const char *start = *at;
        while (**at && **at != '"')
            *at += **at == '\\' && (*at)[1] ? 2 : 1;
        size_t length = (size_t)(*at - start);
        return take(at, '"') ? json_stringn(start, length) ?: json_null() : NULL;
    }
    AUTO(free) char *word = take_word(at);
    int64_t number;
    if (!word)
        return NULL;
    return text_parse_int(word, 10, &number) ? json_integer(number) : json_null();
}

static json_t *take_value(const char **at) {
    if (!take(at, '['))
        return take_scalar(at);
    json_auto_t *list = json_array();
    while (!take(at, ']')) {
        if (json_array_append_new(list, take_scalar(at)) < 0)
            return NULL;
        take(at, ',');
    }
    return TAKE(list);
}

static json_t *take_section(const char **at, int depth) {
    json_auto_t *section = json_object();
    for (;;) {
        AUTO(free) char *key = take_word(at);
        if (!key)
            return (depth > 0 ? take(at, '}') : !**at) ? TAKE(section) : NULL;
        json_t *value = NULL;
        if (take(at, '='))
            value = take_value(at);
        else if (depth < MAX_DEPTH && take(at, '{'))
            value = take_section(at, depth + 1);
        if (json_object_set_new(section, key, value) < 0)
            return NULL;
    }
}

json_t *lvm_text_parse(const char *text) {
    return take_section(&text, 0);
}
