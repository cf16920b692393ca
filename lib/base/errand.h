/* Work that can hang in the kernel, such as a read of sysfs or an fsync(). It runs in a thread of its own, and the
 * caller waits only a moment: as a rule it gets the result at once, and otherwise its loop goes on. All but
 * errand_describe() is for the main thread. */
#pragma once

#include "lib/base/clock.h"

#define ERRAND_PATIENCE SECONDS(2)
#define ERRAND_POLL MILLISECONDS(250)

typedef struct Errand Errand;

/* NULL if the work has ended in time. If not, `data` stays the thread's until errand_has_ended(), if need be for ever.
 * `what` is copied, and reads like "writing /etc/motd". */
Errand *errand_run(const char *what, void (*work)(void *data), void *data, Usec patience);
/* Then it frees the errand and clears the pointer. True for NULL. */
bool errand_has_ended(Errand **errand);

/* From within the work: what it does now, as static text. */
void errand_describe(const char *what);

/* What has been overdue for longest, borrowed until the next call here; NULL if nothing is. */
const char *errands_find_overdue(Usec *ret_duration);
