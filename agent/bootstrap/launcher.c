#include "agent/bootstrap/launcher.h"

#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>

#include "lib/api/condition.h"
#include "lib/base/child.h"
#include "lib/base/file.h"
#include "lib/base/random.h"
#include "lib/base/text.h"

#define START_TIME_LIMIT SECONDS(60)

struct Launcher {
    sd_event *loop;
    Systemd *systemd;
    const char *folder;
    char *program; /* read at the start: once a package has replaced it, /proc no longer has a usable path */
    LaunchFailed failed;
    void *userdata;

    JobKind latest_job;
    bool has_stray_job;
    Timer start_deadline;
    SystemdCall *start_call;
    SystemdCall *reboot_call;
    Child *reboot_command;
    char *start_problem;
};

static void on_start_deadline(void *userdata) {
    Launcher *launcher = userdata;
    if (!job_is_offered(launcher->folder))
        return;
    job_withdraw(launcher->folder);
    AUTO(free) char *message = xasprintf("cannot start the runner: %s",
                                         launcher->start_problem ?: "it did not come up in time; see the journal");
    launcher->failed(REASON(RunnerFailed), message, launcher->userdata);
}

static void fail_start(Launcher *launcher, const char *problem) {
    string_set(&launcher->start_problem, problem);
    timer_start(&launcher->start_deadline, 0);
}

Launcher *launcher_new(sd_event *loop, Systemd *systemd, const char *folder, LaunchFailed failed, void *userdata) {
    Launcher *launcher = NEW(Launcher);
    *launcher = (Launcher){loop, systemd, folder, realpath("/proc/self/exe", NULL), failed, userdata};
    timer_init(&launcher->start_deadline, loop, on_start_deadline, launcher);
    job_withdraw(folder);
    return launcher;
}

void launcher_free(Launcher *launcher) {
    timer_clear(&launcher->start_deadline);
    systemd_call_cancel(launcher->start_call);
    systemd_call_cancel(launcher->reboot_call);
    child_free(launcher->reboot_command);
    free(launcher->start_problem);
    free(launcher->program);
    free(launcher);
}

static void on_unit_started(int result, const char *message, void *userdata) {
    Launcher *launcher = userdata;
    launcher->start_call = NULL;
    if (result < 0)
        fail_start(launcher, message);
}

/* The name is new each time, because a daemon that the data has started keeps the earlier unit around. */
static void start_unit(Launcher *launcher, const Job *job, const char *const *argv) {
    AUTO(free) char *suffix = random_id();
    AUTO(free) char *name = xasprintf("ferrule-%s-%.8s.service", job_kind_names[job->kind], suffix);
    AUTO(free) char *description =
        xasprintf("Ferrule %s of the assignment %s", job_kind_names[job->kind], job->variables.assignment.id);
    TransientUnit unit = {.name = name, .description = description, .argv = argv, .keep_processes = true};
    systemd_call_cancel(launcher->start_call);
    launcher->start_call = systemd_start_unit(launcher->systemd, &unit, on_unit_started, launcher);
}

static int on_runner_ended(sd_event_source *source, UNUSED const siginfo_t *info, UNUSED void *userdata) {
    sd_event_source_set_floating(source, false);
    return 0;
}

static void start_child(Launcher *launcher, const char *const *argv) {
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
    pid_t pid;
    int r = posix_spawn(&pid, argv[0], NULL, &attributes, (char *const *)argv, environ);
    posix_spawnattr_destroy(&attributes);
    if (r != 0)
        fail_start(launcher, strerror(r));
    else
        sd_event_add_child(launcher->loop, NULL, pid, WEXITED, on_runner_ended, NULL);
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
    launcher->latest_job = job->kind;
    string_set(&launcher->start_problem, NULL);
    timer_start(&launcher->start_deadline, START_TIME_LIMIT);

    const char *const argv[] = {launcher->program, "--" RUNNER_OPTION, launcher->folder, NULL};
    if (!launcher->program)
        fail_start(launcher, "/proc/self/exe does not lead to this program");
    else if (systemd_is_present())
        start_unit(launcher, job, argv);
    else
        start_child(launcher, argv);
    return 0;
}

bool launcher_has_runner(const Launcher *launcher) {
    pid_t pid;
    if (launcher->has_stray_job)
        job_withdraw(launcher->folder);
    return job_is_offered(launcher->folder) || job_find_runner(launcher->folder, &pid);
}

void launcher_stop_bootstrap(Launcher *launcher) {
    if (launcher->latest_job == JOB_RELEASE)
        return;
    job_withdraw(launcher->folder);
    pid_t pid;
    if (job_find_runner(launcher->folder, &pid) && pid > 0)
        kill(pid, SIGTERM);
}

static void fail_reboot(Launcher *launcher, const char *problem) {
    AUTO(free) char *message =
        xasprintf("the host must be rebooted, and the agent cannot do it (%s): reboot it by hand", problem);
    launcher->failed(REASON(RebootFailed), message, launcher->userdata);
}

static void on_reboot_queued(int result, const char *message, void *userdata) {
    Launcher *launcher = userdata;
    launcher->reboot_call = NULL;
    if (result < 0)
        fail_reboot(launcher, message);
}

static void on_reboot_command_done(const ChildResult *result, void *userdata) {
    if (result->end != CHILD_EXITED || result->exit_status != 0)
        fail_reboot(userdata, "the reboot command failed");
}

void launcher_reboot(Launcher *launcher) {
    if (systemd_is_present()) {
        systemd_call_cancel(launcher->reboot_call);
        launcher->reboot_call = systemd_reboot(launcher->systemd, on_reboot_queued, launcher);
        return;
    }
    child_free(TAKE(launcher->reboot_command));
    ChildCommand command = {
        .argv = (const char *const[]){"reboot", NULL}, .time_limit = MINUTES(2), .max_output_bytes = 64 * 1024};
    Error error;
    if (child_start(launcher->loop, &command, on_reboot_command_done, launcher, &launcher->reboot_command, &error) < 0)
        fail_reboot(launcher, error.message);
}
