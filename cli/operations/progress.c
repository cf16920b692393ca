#include "cli/operations/progress.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/param.h>

#include "lib/base/log.h"
#include "lib/base/text.h"

void progress_expect(Progress *progress, const char *name) {
    progress->name_width = MAX(progress->name_width, (int)strlen(name));
}

static void print_clock_and_count(Progress *progress) {
    progress->started = progress->started ?: clock_monotonic();
    uint64_t seconds = (clock_monotonic() - progress->started) / SECONDS(1);
    int digits = snprintf(NULL, 0, "%" PRId64, progress->total);
    print_text(COLOUR_DIM, "%3" PRIu64 ":%02" PRIu64 "  %*" PRId64 "/%" PRId64, seconds / 60, seconds % 60, digits,
               progress->done, progress->total);
    progress->shown_done = progress->done;
}

void progress_show(Progress *progress, const char *name, Colour colour, const char *state, const char *message) {
    AUTO(free) char *text = xasprintf("%s %s", state, message ?: "");
    if (progress->cli->json || streq(string_map_get(&progress->shown, name), text))
        return;
    string_map_set(&progress->shown, name, text);
    print_clock_and_count(progress);
    print_text(COLOUR_NONE, "  %-*s  ", progress->name_width, name);
    print_text(colour, "%s", state);
    print_line(COLOUR_NONE, "%s%s", text_is_empty(message) ? "" : ": ", message ?: "");
}

void progress_flush(Progress *progress, const char *trouble) {
    /* A large operation's status does not list the hosts that are done. */
    if (!progress->cli->json && progress->done != progress->shown_done) {
        print_clock_and_count(progress);
        print_line(COLOUR_NONE, "  hosts are done");
    }
    fflush(stdout);
    if (trouble && !streq(trouble, progress->warning))
        log_warning("still waiting: %s", trouble);
    string_set(&progress->warning, trouble);
}

void progress_clear(Progress *progress) {
    string_map_clear(&progress->shown);
    free(progress->warning);
}
