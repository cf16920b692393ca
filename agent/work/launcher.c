#include "agent/work/launcher.h"

#include <signal.h>

#include "lib/base/file.h"
#include "lib/base/random.h"
#include "lib/base/text.h"

#define START_TIME_LIMIT SECONDS(60)
#define POLL_WITHOUT_INOTIFY MILLISECONDS(100)

struct Launcher {
    const Executor *executor;
    const char *folder;
    Timer *changed;
    LaunchFailed failed;
    void *userdata;

    bool has_stray_job;
    Execution *start;
    Timer start_deadline;
    char *start_problem;
    sd_event_source *folder_watch; /* while there is a runner */
};

static void on_start_deadline(void *userdata) {
    Launcher *launcher = userdata;
    if (!job_is_offered(launcher->folder))
        return;
    job_withdraw(launcher->folder);
    AUTO(free) char *message = xasprintf("cannot start the runner: %s",
                                         launcher->start_problem ?: "it did not come up in time; see the journal");
    launcher->failed(message, launcher->userdata);
}

static void on_start_failed(UNUSED const ChildResult *result, const char *failure, void *userdata) {
    Launcher *launcher = userdata;
    string_set(&launcher->start_problem, failure);
    timer_start(&launcher->start_deadline, 0);
}

Launcher *launcher_new(const Executor *executor, const char *folder, Timer *changed, LaunchFailed failed,
                       void *userdata) {
    Launcher *launcher = NEW(Launcher);
    *launcher = (Launcher){executor, folder, changed, failed, userdata};
    timer_init(&launcher->start_deadline, executor->loop, on_start_deadline, launcher);
    job_withdraw(folder);
    return launcher;
}

void launcher_free(Launcher *launcher) {
    timer_clear(&launcher->start_deadline);
    execution_free(launcher->start);
    sd_event_source_disable_unref(launcher->folder_watch);
    free(launcher->start_problem);
    free(launcher);
}

int launcher_start(Launcher *launcher, const Job *job, Error *error) {
    int r = job_offer(launcher->folder, job, error);
    if (r == -ETIMEDOUT) /* the job may yet appear, with no runner to take it */
        launcher->has_stray_job = true;
    if (r < 0) {
        job_withdraw(launcher->folder);
        return r;
    }
    launcher->has_stray_job = false;
    string_set(&launcher->start_problem, NULL);
    timer_start(&launcher->start_deadline, START_TIME_LIMIT);

    /* The name is new each time, because a daemon that the work has started keeps the earlier unit around. */
    AUTO(free) char *suffix = random_id();
    AUTO(free) char *name = xasprintf("ferrule-%s-%.8s.service", job->kind, suffix);
    AUTO(free) char *description = xasprintf("Ferrule %s %s", job->kind, job_id(job));
    execution_free(launcher->start);
    launcher->start = executor_start_self(launcher->executor, name, description, RUNNER_OPTION, launcher->folder,
                                          on_start_failed, launcher);
    return 0;
}

static int on_folder_event(UNUSED sd_event_source *source, UNUSED const struct inotify_event *event, void *changed) {
    timer_start_within(changed, 0);
    return 0;
}

/* A record is renamed into place, and the lock is closed however its holder ends. So this also follows a runner that an
 * earlier agent has started. */
static void watch_folder(Launcher *launcher) {
    int r = sd_event_add_inotify(launcher->executor->loop, &launcher->folder_watch, launcher->folder,
                                 IN_MOVED_TO | IN_CLOSE_WRITE | IN_DELETE, on_folder_event, launcher->changed);
    /* It may have ended before the watch began; and busy Nodes run out of inotify instances. */
    timer_start_within(launcher->changed, r < 0 ? POLL_WITHOUT_INOTIFY : 0);
}

bool launcher_has_runner(Launcher *launcher) {
    pid_t pid;
    if (launcher->has_stray_job)
        job_withdraw(launcher->folder);
    bool has_runner = job_is_offered(launcher->folder) || job_find_runner(launcher->folder, &pid);
    if (has_runner && !launcher->folder_watch) {
        watch_folder(launcher);
    } else if (!has_runner && launcher->folder_watch) {
        launcher->folder_watch = sd_event_source_disable_unref(launcher->folder_watch);
        /* The event goes with the watch, and whoever asked a moment ago still waits for it. */
        timer_start_within(launcher->changed, 0);
    }
    return has_runner;
}

void launcher_stop(Launcher *launcher) {
    job_withdraw(launcher->folder);
    pid_t pid;
    if (job_find_runner(launcher->folder, &pid) && pid > 0)
        kill(pid, SIGTERM);
}
