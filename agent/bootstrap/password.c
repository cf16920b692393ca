#include "agent/bootstrap/password.h"

#include <shadow.h>

#include "agent/bootstrap/files.h"
#include "lib/base/text.h"

/* On standard input, where other users cannot see it. */
int password_set(const Run *run, const char *name, const char *password, bool hashed, Error *error) {
    if (hashed && password[0] != '$')
        return password_write_field(run, name, password, error);
    AUTO(free) char *line = xasprintf("%s:%s\n", name, password);
    return run_program_checked(run, ARGV("chpasswd", hashed ? "--encrypted" : NULL), line, error);
}

static int replace_field(const Run *run, const char *name, const char *field, Error *error) {
    AUTO(free) char *path = files_resolve(SHADOW), *start = xasprintf("\n%s:", name);
    AUTO(file_state_clear) FileState shadow = {0};
    int r = files_read_state(path, &shadow, error);
    if (r < 0)
        return r;
    AUTO(buffer_clear) Buffer before = TAKE(shadow.contents);
    const char *text = buffer_text(&before);
    const char *old = text_after_prefix(text, start + 1) ?: text_after_prefix(strstr(text, start), start);
    if (!old)
        return error_set(error, ENOENT, "%s has no line for %s", path, name);
    size_t end = (size_t)(old - text) + strcspn(old, ":\n");
    buffer_append(&shadow.contents, text, (size_t)(old - text));
    buffer_append_text(&shadow.contents, field);
    buffer_append(&shadow.contents, text + end, before.size - end);
    return files_put_in_place(run, path, &shadow, error);
}

int password_write_field(const Run *run, const char *name, const char *field, Error *error) {
    unsigned time_limit = alarm(0); /* lckpwdf() uses the alarm */
    int r = lckpwdf() < 0 ? error_set_errno(error, errno, "cannot lock " SHADOW) : 0;
    alarm(time_limit);
    r = r ?: replace_field(run, name, field, error);
    ulckpwdf();
    return r;
}

bool password_exists(const char *field) {
    return field[strspn(field, "!")] == '$';
}
