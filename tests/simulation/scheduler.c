#include "tests/simulation/scheduler.h"

#include <stdio.h>
#include <sys/queue.h>
#include <time.h>

#include "lib/base/log.h"

#define START SECONDS(1800000000)

struct sd_event_source {
    Timer *timer;
    const sd_event *loop;
    Usec due; /* 0: stopped */
    TAILQ_ENTRY(sd_event_source) siblings;
};

Weather weather;
bool tracing;

static TAILQ_HEAD(, sd_event_source) agenda = TAILQ_HEAD_INITIALIZER(agenda);
static Usec now;
static uint64_t dice, steps;
static const char *actor, *log_object;

void scheduler_reset(uint64_t seed) {
    if (!TAILQ_EMPTY(&agenda))
        abort();
    weather = (Weather){0};
    now = START;
    dice = seed;
}

void scheduler_run_for(Usec duration) {
    Usec end = now + duration;
    for (sd_event_source *next; (next = TAILQ_FIRST(&agenda)) && next->due <= end;) {
        now = next->due;
        if (next->loop && next->loop->frozen_until > now) {
            timer_start(next->timer, next->loop->frozen_until - now);
            continue;
        }
        steps++;
        actor = next->loop ? next->loop->name : NULL;
        timer_stop(next->timer);
        next->timer->callback(next->timer->userdata);
    }
    actor = NULL;
    now = end;
}

uint64_t scheduler_steps(void) {
    return steps;
}

void timer_init(Timer *timer, sd_event *loop, TimerCallback callback, void *userdata) {
    *timer = (Timer){.source = NEW(sd_event_source), .callback = callback, .userdata = userdata};
    *timer->source = (sd_event_source){timer, loop};
}

void timer_start(Timer *timer, Usec delay) {
    timer_stop(timer);
    timer->source->due = now + delay;
    sd_event_source *later = TAILQ_FIRST(&agenda);
    while (later && later->due <= timer->source->due)
        later = TAILQ_NEXT(later, siblings);
    if (later)
        TAILQ_INSERT_BEFORE(later, timer->source, siblings);
    else
        TAILQ_INSERT_TAIL(&agenda, timer->source, siblings);
}

void timer_start_within(Timer *timer, Usec delay) {
    if (!timer_is_running(timer) || timer->source->due > now + delay)
        timer_start(timer, delay);
}

void timer_stop(Timer *timer) {
    if (!timer_is_running(timer))
        return;
    TAILQ_REMOVE(&agenda, timer->source, siblings);
    timer->source->due = 0;
}

bool timer_is_running(const Timer *timer) {
    return timer->source && timer->source->due;
}

void timer_clear(Timer *timer) {
    timer_stop(timer);
    free(TAKE(timer->source));
}

/* SplitMix64, which gives unrelated streams for neighbouring seeds. */
uint64_t chance_below(uint64_t limit) {
    uint64_t value = dice += UINT64_C(0x9e3779b97f4a7c15);
    value = (value ^ value >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    value = (value ^ value >> 27) * UINT64_C(0x94d049bb133111eb);
    return (value ^ value >> 31) % limit;
}

bool chance(int percent) {
    return percent > 0 && (int)chance_below(100) < percent;
}

Usec chance_delay(Usec longest) {
    Usec limit = longest >> chance_below((uint64_t)(64 - __builtin_clzll(longest / MILLISECONDS(1))));
    return limit - chance_below(limit / 2);
}

/* The linker sends the product's calls here: see --wrap in ld(1). */
/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
int __wrap_clock_gettime(clockid_t clock, struct timespec *ret);
int __wrap_RAND_bytes(unsigned char *bytes, int size);

int __wrap_clock_gettime(UNUSED clockid_t clock, struct timespec *ret) {
    *ret = (struct timespec){(time_t)(now / SECONDS(1)), (long)(now % SECONDS(1)) * 1000};
    return 0;
}

int __wrap_RAND_bytes(unsigned char *bytes, int size) {
    for (int i = 0; i < size; i++)
        bytes[i] = (unsigned char)chance_below(256);
    return 1;
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

void trace_line(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    AUTO(free) char *text = xvasprintf(format, arguments);
    va_end(arguments);
    printf("%9.3f %-13s %s\n", (double)(now - START) / SECONDS(1), actor ?: "", text);
}

void log_set_object(const char *object) {
    log_object = object;
}

void log_write(UNUSED int priority, UNUSED const char *file, UNUSED int line, UNUSED const char *function,
               const char *format, ...) {
    if (!tracing)
        return;
    va_list arguments;
    va_start(arguments, format);
    AUTO(free) char *text = xvasprintf(format, arguments);
    va_end(arguments);
    trace_line("logs %s: %s", log_object ?: "", text);
}
