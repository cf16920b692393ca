/* The event loop, and one-shot timers on it. */
#pragma once

#include <systemd/sd-event.h>

#include "lib/base/clock.h"
#include "lib/base/error.h"

DEFINE_AUTO(sd_event *, sd_event_unref)

/* A loop that feeds systemd's watchdog. SIGCHLD is blocked and SIGPIPE ignored. */
MUST_USE int loop_new(sd_event **ret, Error *error);
/* For daemons: SIGTERM and SIGINT end the loop with 0, and SIGHUP is blocked so that the caller can handle it.
 * Call it before the first request, which may start a resolver thread. */
MUST_USE int loop_exit_on_signals(sd_event *loop, Error *error);

typedef void (*TimerCallback)(void *userdata);

/* Lives inside its owner, and must not move once initialized. The callback may clear it, or free the owner. */
typedef struct Timer {
    sd_event *loop;
    sd_event_source *source; /* while it runs */
    Usec due;
    TimerCallback callback;
    void *userdata;
} Timer;

void timer_init(Timer *timer, sd_event *loop, TimerCallback callback, void *userdata);
/* Fires after `delay`, in place of any earlier setting. With 0 it fires from the loop, never from this call. */
void timer_start(Timer *timer, Usec delay);
/* Fires after `delay` at the latest: a burst of calls is merged, and cannot put it off. */
void timer_start_within(Timer *timer, Usec delay);
void timer_stop(Timer *timer);
bool timer_is_running(const Timer *timer);
/* Stops it for good. */
void timer_clear(Timer *timer);
