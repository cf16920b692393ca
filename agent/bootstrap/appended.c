#include "agent/bootstrap/appended.h"

#include <string.h>

#include "lib/base/map.h"

/* With its line end, if it has one. */
static size_t line_length(const Buffer *text, size_t start) {
    const char *end = memchr(text->data + start, '\n', text->size - start);
    return end ? (size_t)(end - text->data) + 1 - start : text->size - start;
}

/* Editors change line ends. */
static size_t *count_of(Map *counts, const char *line, size_t length) {
    while (length > 0 && (line[length - 1] == '\n' || line[length - 1] == '\r'))
        length--;
    AUTO(free) char *key = xstrndup(line, length);
    return &map_find_or_add(counts, key)->count;
}

static Map count_lines(const Buffer *text) {
    Map counts = {0};
    for (size_t start = 0, length; start < text->size; start += length) {
        length = line_length(text, start);
        ++*count_of(&counts, text->data + start, length);
    }
    return counts;
}

static bool holds_at(const Buffer *text, size_t start, const Buffer *part) {
    return start + part->size <= text->size && memcmp(buffer_text(text) + start, buffer_text(part), part->size) == 0;
}

static bool ends_line(const Buffer *text) {
    return text->size == 0 || text->data[text->size - 1] == '\n';
}

/* The usual case, and the only one that is sure if `before` ends within a line: others have only appended too. */
static bool remove_in_one_piece(const Buffer *before, const Buffer *appended, const Buffer *present, Buffer *out) {
    size_t end = before->size + appended->size;
    if (!holds_at(present, 0, before) || !holds_at(present, before->size, appended) ||
        (end < present->size && !ends_line(appended) && present->data[end] != '\n'))
        return false;
    buffer_append(out, buffer_text(before), before->size);
    if (end < present->size && !ends_line(before) && ends_line(appended))
        buffer_append_text(out, "\n");
    buffer_append(out, buffer_text(present) + end, present->size - end);
    return true;
}

bool appended_lines_remove(const Buffer *before, const Buffer *appended, const Buffer *present, Buffer *out) {
    if (remove_in_one_piece(before, appended, present, out))
        return true;

    AUTO(map_clear) Map to_keep = count_lines(before);
    AUTO(map_clear) Map to_remove = count_lines(appended);
    for (size_t start = 0, length; start < present->size; start += length) {
        const char *line = present->data + start;
        length = line_length(present, start);
        size_t *keep = count_of(&to_keep, line, length), *remove = count_of(&to_remove, line, length);
        if (*keep == 0 && *remove > 0) {
            --*remove;
            continue;
        }
        *keep -= *keep > 0;
        buffer_append(out, line, length);
    }
    MAP_FOR_EACH(missing, &to_remove)
        if (missing->count > 0 && missing->key[0])
            return false;
    return true;
}
