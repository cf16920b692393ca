/* Zeroes ranges of one disk, in a thread of its own, so that a host's disks take as long as the slowest. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "agent/disks/ranges.h"

/* The caller sets the first two, owns them, and keeps the struct in place until zeroing_finish(). */
typedef struct Zeroing {
    int fd;
    ByteRanges ranges;

    _Atomic int64_t bytes_done; /* written, flushed and read back */
    atomic_bool has_ended;
    atomic_bool must_stop; /* it ends, with -ECANCELED, after the present range */
    pthread_t thread;
    bool has_thread;
    int result;
    Error error;
} Zeroing;

void zeroing_start(Zeroing *zeroing);
/* Waits for its end, after which `result` and `error` can be read. */
void zeroing_finish(Zeroing *zeroing);
