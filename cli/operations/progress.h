/* Progress on several hosts as a line for each change, which reads the same in a terminal and in a log. With --json,
 * only warnings are shown. */
#pragma once

#include "cli/common/command.h"
#include "cli/common/output.h"

/* Starts with just the first member set. */
typedef struct Progress {
    const Cli *cli;
    int64_t done;
    int64_t total;
    int name_width;

    Usec started;
    int64_t shown_done;
    StringMap shown; /* the latest text about each name */
    char *warning;
} Progress;

/* Makes room for a name, so that the texts line up. */
void progress_expect(Progress *progress, const char *name);
/* Prints the text, unless it is what was last said of that name. `message` may be NULL. */
void progress_show(Progress *progress, const char *name, Colour colour, const char *state, const char *message);
/* Ends a round of progress_show(). `trouble`, which may be NULL, becomes a warning if it is new. */
void progress_flush(Progress *progress, const char *trouble);

void progress_clear(Progress *progress);
DEFINE_AUTO_CLEAR(Progress, progress_clear)
