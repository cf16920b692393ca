#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>

#include "agent/cloud_config/mask.h"
#include "agent/work/run.h"
#include "lib/api/log_secret.h"
#include "lib/base/encoding.h"
#include "lib/base/file.h"
#include "lib/base/log.h"
#include "lib/base/text.h"

#define LOGS_KEPT_BY_0_1 4
#define TAIL_BYTES 2048
#define TAIL_WINDOW_BYTES (16 * 1024) /* wide enough to see where a key starts */

/* A bootstrap's log can have join tokens in it, so its release moves it to the work folder, with which it goes. */
static void start_new_log(const Run *run) {
    AUTO(free) char *kept = xasprintf("%s/bootstrap.log", run->folder);
    if (!run->kind->undoes || rename(run->log_path, kept) < 0)
        unlink(run->log_path);
    for (int number = 1; number <= LOGS_KEPT_BY_0_1; number++) {
        AUTO(free) char *rotated = xasprintf("%s.%d", run->log_path, number);
        unlink(rotated);
    }
}

off_t run_log_size(const Run *run) {
    struct stat status;
    return fstat(run->log_fd, &status) == 0 ? status.st_size : 0;
}

void run_open_log(Run *run) {
    run->log_path = xasprintf("%s/log", run->records_folder);
    if (run->kind->undoes ? !record_is_releasing(run->record)
                          : run->record->reboots.count == 0 && !(run->kind->resumes && run->record->stage))
        start_new_log(run);
    run->log_fd = open(run->log_path, O_RDWR | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
    if (run->log_fd < 0) {
        log_warning("cannot open %s: %s", run->log_path, strerror(errno));
        run->log_fd = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 3);
    }
    run->log_start = run_log_size(run);
}

void run_log(const Run *run, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    AUTO(free) char *text = xvasprintf(format, arguments);
    va_end(arguments);
    AUTO(free) char *now = timestamp_format(timestamp_now());
    dprintf(run->log_fd, "%s ferrule: %s\n", now, text);
}

int run_keep_copy(const Run *run, const char *path, const Buffer *contents, char **ret, Error *error) {
    AUTO(free) char *folder = xasprintf("%s/removed", run->records_folder);
    AUTO(free) char *digest = sha256_hex(buffer_text(contents), contents->size);
    *ret = xasprintf("%s/%.200s.%.8s", folder, basename(path), digest);
    return file_make_folders(folder, 0700, error)
               ?: file_write_durably(*ret, buffer_text(contents), contents->size, 0600, error);
}

int run_note_left(const Run *run, Error *error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    AUTO(free) char *text = xvasprintf(format, arguments);
    va_end(arguments);
    run_log(run, "%s", text);

    AUTO(free) char *path = xasprintf("%s/" RECORD_LEFT_FILE, run->folder);
    AUTO(free) char *earlier = file_read_trimmed(path);
    static const char more[] = "and more, as the host's log says";
    size_t room = OUTCOME_MAX_MESSAGE_BYTES - sizeof more - 2 * strlen("; ");
    AUTO(free) char *note = text_clean_line(text, room);
    if (earlier && (strstr(earlier, note) || text_has_suffix(earlier, more)))
        return 0;
    if (earlier && strlen(earlier) + strlen(note) > room)
        string_set(&note, more);
    AUTO(free) char *notes = xasprintf("%s%s%s", earlier ?: "", earlier ? "; " : "", note);
    return file_write_durably(path, notes, strlen(notes), 0600, error);
}

static Buffer read_log_tail(const Run *run, off_t size) {
    char window[LOG_SECRET_MAX_BYTES];
    off_t end = size > 0 ? size : run_log_size(run);
    off_t start = end - run->log_start > LOG_SECRET_MAX_BYTES ? end - LOG_SECRET_MAX_BYTES : run->log_start;
    ssize_t length = end > start ? pread(run->log_fd, window, (size_t)(end - start), start) : 0;
    Buffer tail = {0};
    buffer_append(&tail, window, length > 0 ? (size_t)length : 0);
    return tail;
}

char *run_log_tail(const Run *run, off_t size) {
    AUTO(buffer_clear) Buffer tail = read_log_tail(run, size);
    if (tail.size > TAIL_WINDOW_BYTES)
        buffer_drop_front(&tail, tail.size - TAIL_WINDOW_BYTES);
    return mask_tail(tail.data, tail.size, TAIL_BYTES);
}

void run_save_log_tail(const Run *run, off_t size) {
    AUTO(buffer_clear) Buffer tail = read_log_tail(run, size);
    AUTO(free) char *path = xasprintf("%s/" RECORD_FAILURE_FILE, run->folder);
    Error error;
    if (file_make_folders(run->folder, 0700, &error) < 0 ||
        file_write_durably(path, tail.data, tail.size, 0600, &error) < 0)
        log_warning("%s", error.message);
}
