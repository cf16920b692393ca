#include "lib/base/loop.h"

#include <signal.h>
#include <sys/param.h>

/* sd-event reads an accuracy of 0 as 250 ms. */
#define MAX_TIMER_SLACK MILLISECONDS(100)

static void block_signal(int number) {
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, number);
    sigprocmask(SIG_BLOCK, &set, NULL);
}

int loop_new(sd_event **ret, Error *error) {
    block_signal(SIGCHLD);
    signal(SIGPIPE, SIG_IGN);

    AUTO(sd_event_unref) sd_event *loop = NULL;
    int r = sd_event_new(&loop);
    if (r >= 0)
        r = sd_event_set_watchdog(loop, true);
    if (r < 0)
        return error_set_errno(error, r, "cannot set up the event loop");
    *ret = TAKE(loop);
    return 0;
}

int loop_exit_on_signals(sd_event *loop, Error *error) {
    static const int signals[] = {SIGTERM, SIGINT};
    block_signal(SIGHUP);
    for (size_t i = 0; i < ARRAY_SIZE(signals); i++) {
        block_signal(signals[i]);
        int r = sd_event_add_signal(loop, NULL, signals[i], NULL, NULL);
        if (r < 0)
            return error_set_errno(error, r, "cannot listen for signals");
    }
    return 0;
}

static int on_deferred(UNUSED sd_event_source *source, void *userdata) {
    Timer *timer = userdata;
    timer_stop(timer);
    timer->callback(timer->userdata);
    return 0;
}

static int on_time(sd_event_source *source, UNUSED uint64_t now, void *userdata) {
    return on_deferred(source, userdata);
}

void timer_init(Timer *timer, sd_event *loop, TimerCallback callback, void *userdata) {
    *timer = (Timer){.loop = loop, .callback = callback, .userdata = userdata};
}

/* Most timers have no delay, and a deferred source spares them the kernel's timer. It is made anew each time: one
 * that is switched on again keeps its old place in the queue, ahead of the sockets. */
void timer_start(Timer *timer, Usec delay) {
    timer_stop(timer);
    timer->due = clock_monotonic() + delay;
    /* A slack of one percent lets long timers share a wake-up. */
    Usec slack = MIN(delay / 100, MAX_TIMER_SLACK) + 1;
    int r = delay == 0
                ? sd_event_add_defer(timer->loop, &timer->source, on_deferred, timer)
                : sd_event_add_time(timer->loop, &timer->source, CLOCK_MONOTONIC, timer->due, slack, on_time, timer);
    if (r == -ENOMEM) /* else the timer was cleared, or the loop has ended */
        must_allocate(NULL);
}

void timer_start_within(Timer *timer, Usec delay) {
    if (!timer->source || timer->due > clock_monotonic() + delay)
        timer_start(timer, delay);
}

void timer_stop(Timer *timer) {
    timer->source = sd_event_source_disable_unref(timer->source);
}

bool timer_is_running(const Timer *timer) {
    return timer->source;
}

void timer_clear(Timer *timer) {
    timer_stop(timer);
    timer->loop = NULL;
}
