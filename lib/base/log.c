#include "lib/base/log.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define SD_JOURNAL_SUPPRESS_LOCATION
#include <systemd/sd-journal.h>

#include "lib/base/text.h"

#define MAX_ENTRY_BYTES 4096

static int max_priority = LOG_INFO;
static bool to_journal;
static const char *current_object;

/* The variable is inherited, so it counts only if it names our own standard error: see systemd.exec(5). */
static bool stderr_is_journal(void) {
    struct stat status;
    if (fstat(STDERR_FILENO, &status) < 0)
        return false;
    AUTO(free) char *ours = xasprintf("%ju:%ju", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino);
    return streq(getenv("JOURNAL_STREAM"), ours);
}

void log_add_debug_level(void) {
    max_priority = LOG_DEBUG;
}

void log_init(void) {
    to_journal = stderr_is_journal();
    if (streq(getenv("FERRULE_DEBUG"), "1"))
        log_add_debug_level();
}

void log_set_object(const char *object) {
    current_object = object;
}

static const char *priority_prefix(int priority) {
    if (priority <= LOG_ERR)
        return "error: ";
    if (priority == LOG_WARNING)
        return "warning: ";
    return priority == LOG_DEBUG ? "debug: " : "";
}

void log_write(int priority, const char *file, int line, const char *function, const char *format, ...) {
    if (priority > max_priority)
        return;

    va_list arguments;
    va_start(arguments, format);
    AUTO(free) char *raw = xvasprintf(format, arguments);
    va_end(arguments);
    if (current_object)
        string_take(&raw, xasprintf("%s: %s", current_object, raw));
    AUTO(free) char *message = text_clean_line(raw, MAX_ENTRY_BYTES);

    if (to_journal)
        sd_journal_send("MESSAGE=%s", message, "PRIORITY=%d", priority, "CODE_FILE=%s", file, "CODE_LINE=%d", line,
                        "CODE_FUNC=%s", function, current_object ? "FERRULE_OBJECT=%s" : NULL, current_object, NULL);
    else
        fprintf(stderr, "%s: %s%s\n", program_invocation_short_name, priority_prefix(priority), message);
}
