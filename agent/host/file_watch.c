#include "agent/host/file_watch.h"

#include "lib/base/errand.h"
#include "lib/base/file.h"
#include "lib/base/log.h"
#include "lib/base/text.h"

#define SETTLING_TIME MILLISECONDS(30)
#define RECHECK_INTERVAL MINUTES(1)
#define EVENTS \
    (IN_CREATE | IN_CLOSE_WRITE | IN_MOVED_TO | IN_MOVED_FROM | IN_DELETE | IN_DELETE_SELF | IN_MOVE_SELF | IN_ONLYDIR)

/* A file, watched from the deepest of its folders that exists. */
typedef struct WatchTarget {
    FileWatch *watch;
    char *path;
    char *awaited; /* the name in that folder which leads to it */
    sd_event_source *source;
} WatchTarget;

struct FileWatch {
    sd_event *loop;
    LIST_OF(WatchTarget) targets;
    char *what;
    StringList *paths; /* the errand's, if that never ends */
    Errand *errand;
    Timer timer;
    TimerCallback changed;
    void *userdata;
};

static int on_event(UNUSED sd_event_source *source, const struct inotify_event *event, void *userdata) {
    WatchTarget *target = userdata;
    /* Kubernetes and some configuration tools swap a hidden link, through which the file is reached. */
    if (event->len == 0 || streq(event->name, target->awaited) || text_after_prefix(event->name, ".."))
        timer_start_within(&target->watch->timer, SETTLING_TIME);
    return 0;
}

static void arm(WatchTarget *target) {
    sd_event_source *source = NULL;
    AUTO(free) char *path = xstrdup(target->path);
    int r;
    do {
        string_set(&target->awaited, basename(path));
        string_take(&path, file_folder_of(path));
        r = sd_event_add_inotify(target->watch->loop, &source, path, EVENTS, on_event, target);
    } while ((r == -ENOENT || r == -ENOTDIR || r == -EACCES) && !streq(path, "/") && !streq(path, "."));
    if (r < 0)
        log_debug("cannot watch %s, so a change of it can take a minute to show: %s", target->path, strerror(-r));
    sd_event_source_disable_unref(target->source);
    target->source = source;

    /* A deeper folder that was made between two of the tries above has caused no event. */
    AUTO(free) char *next = xasprintf("%s/%s/", path, target->awaited);
    if (r >= 0 && !streq(target->awaited, basename(target->path)) && access(next, R_OK | X_OK) == 0)
        timer_start_within(&target->watch->timer, SETTLING_TIME);
}

static void arm_all(FileWatch *watch) {
    timer_start(&watch->timer, RECHECK_INTERVAL);
    FOR_EACH(target, &watch->targets)
        arm(target);
}

static void try_reading(void *userdata) {
    const StringList *paths = userdata;
    FOR_EACH(path, paths)
        free(file_read_trimmed(*path));
}

static bool arm_if_readable(FileWatch *watch) {
    if (!file_watch_can_read(watch))
        return false;
    arm_all(watch);
    return true;
}

static void on_timer(void *userdata) {
    FileWatch *watch = userdata;
    if (arm_if_readable(watch))
        watch->changed(watch->userdata);
}

FileWatch *file_watch_new(sd_event *loop, const char *what, const StringList *paths, TimerCallback changed,
                          void *userdata) {
    FileWatch *watch = NEW(FileWatch);
    *watch = (FileWatch){.loop = loop, .changed = changed, .userdata = userdata};
    timer_init(&watch->timer, loop, on_timer, watch);
    watch->what = xstrdup(what);
    watch->paths = NEW(StringList);
    FOR_EACH(path, paths) {
        *LIST_APPEND(&watch->targets) = (WatchTarget){watch, xstrdup(*path)};
        string_list_add(watch->paths, *path);
    }
    arm_if_readable(watch);
    return watch;
}

bool file_watch_can_read(FileWatch *watch) {
    if (!watch->errand)
        watch->errand = errand_run(watch->what, try_reading, watch->paths, ERRAND_PATIENCE);
    if (errand_has_ended(&watch->errand))
        return true;
    timer_start(&watch->timer, ERRAND_POLL);
    return false;
}

void file_watch_free(FileWatch *watch) {
    if (!watch)
        return;
    FOR_EACH(target, &watch->targets) {
        sd_event_source_disable_unref(target->source);
        free(target->path);
        free(target->awaited);
    }
    if (errand_has_ended(&watch->errand)) {
        string_list_clear(watch->paths);
        free(watch->paths);
    }
    free(watch->what);
    free(watch->targets.items);
    timer_clear(&watch->timer);
    free(watch);
}
