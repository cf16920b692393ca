#include "agent/orders/log_excerpt.h"

#include <string.h>

#include "agent/orders/plain_name.h"
#include "lib/api/operation.h"
#include "lib/base/child.h"
#include "lib/base/file.h"

int log_excerpt_of_file(const char *path, Buffer *out, Error *error) {
    /* One byte more shows whether the rest starts with a whole line. */
    int r = file_read_end(path, LOGS_MAX_BYTES + 1, out);
    if (r < 0)
        return error_set_errno(error, r, "%s", path);
    if (out->size > LOGS_MAX_BYTES) {
        const char *line_end = memchr(out->data, '\n', LOGS_MAX_BYTES);
        buffer_drop_front(out, line_end ? (size_t)(line_end - out->data) + 1 : 1);
    }
    return 0;
}

int log_excerpt_command(const LogsOrder *order, StringList *out, Error *error) {
    *out = string_list_split("journalctl --no-pager --quiet --reverse --output=short-iso", " ");
    FOR_EACH(unit, &order->units) {
        int r = plain_name_check("unit", *unit, "-_.:@", error);
        if (r < 0)
            return r;
        string_list_take(out, xasprintf("--unit=%s", *unit));
    }
    if (order->since_seconds > 0)
        string_list_take(out, xasprintf("--since=-%llds", (long long)order->since_seconds));
    if (order->kernel) /* not --dmesg, which would hide the boot that crashed */
        string_list_add(out, "_TRANSPORT=kernel");
    return 0;
}

/* Of the entry that ends at `end`. journalctl indents an entry's further lines. */
static size_t find_entry_start(const char *text, size_t end) {
    size_t start = end - 1;
    while (start > 0 && (text[start - 1] != '\n' || text[start] == ' '))
        start--;
    return start;
}

void log_excerpt_of_journal(const Buffer *newest_first, bool is_cut, Buffer *out) {
    const char *text = newest_first->data;
    size_t end = newest_first->size < LOGS_MAX_BYTES ? newest_first->size : LOGS_MAX_BYTES;
    if (end > 0 && (is_cut || end < newest_first->size))
        end = find_entry_start(text, end) ?: end;
    for (size_t start; end > 0; end = start) {
        start = find_entry_start(text, end);
        buffer_append(out, text + start, end - start);
    }
}
