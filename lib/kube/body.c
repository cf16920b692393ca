#include "lib/kube/body.h"

#include <string.h>

/* The bracket that closes the list in which `at` stands, or `end`. */
static char *find_list_end(char *at, char *end) {
    bool in_string = false;
    for (size_t depth = 0; at < end; at++) {
        if (*at == '"')
            in_string = !in_string;
        else if (in_string)
            at += *at == '\\' && at + 1 < end;
        else if (*at == '[')
            depth++;
        else if (*at == ']' && depth-- == 0)
            break;
    }
    return at;
}

static void empty_lists(Buffer *text, const char *key) {
    /* Inside a string these quotes would be escaped, so after its comma this can only be a key. */
    AUTO(free) char *opening = xasprintf(",\"%s\":[", key);
    char *to = text->data, *end = text->data + text->size;
    for (char *from = text->data; from < end;) {
        char *found = memmem(from, (size_t)(end - from), opening, strlen(opening));
        char *kept_end = found ? found + strlen(opening) : end;
        memmove(to, from, (size_t)(kept_end - from));
        to += kept_end - from;
        from = find_list_end(kept_end, end);
    }
    text->size = (size_t)(to - text->data);
}

int kube_body_parse(Buffer *text, const char *const *unread, json_t **ret, Error *error) {
    buffer_append_text(text, ""); /* so that it has `data` */
    empty_lists(text, "managedFields");
    for (; unread && *unread; unread++)
        empty_lists(text, *unread);
    int r = json_parse(text->data, text->size, ret, error);
    buffer_clear(text);
    return r;
}
