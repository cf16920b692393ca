#include "agent/bootstrap/runner/runner.h"

#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "agent/bootstrap/decide.h"
#include "agent/bootstrap/runner/run.h"
#include "agent/leftovers/processes.h"
#include "lib/base/file.h"
#include "lib/base/log.h"
#include "lib/base/text.h"

static void set_environment(const Job *job) {
    umask(022);
    setenv("HOME", "/root", false);
    setenv(ASSIGNMENT_VARIABLE, job->variables.assignment.id, true);
    FOR_EACH(variable, &job->settings.environment)
        setenv(variable->key, variable->value, true);
}

static LogUse choose_log(const Job *job, const Record *held) {
    if (job->kind == JOB_RELEASE)
        return held->stage < RECORD_RELEASING ? LOG_START_RELEASE : LOG_CONTINUE;
    return held->id ? LOG_CONTINUE : LOG_START_BOOTSTRAP;
}

static int do_job(const char *folder, const Job *job, Error *error) {
    const char *id = job->variables.assignment.id, *kind = job_kind_names[job->kind];
    AUTO(records_clear) Records records = records_load(folder, id);
    bool allowed =
        job->kind == JOB_BOOTSTRAP ? decide_may_bootstrap(&records, id, job->boot_id) : streq(records.held.id, id);
    if (!allowed)
        return error_set(error, EALREADY, "the records do not allow a %s of %s", kind, id);

    AUTO(sd_event_unref) sd_event *loop = NULL;
    int r = chdir("/") < 0 ? error_set_errno(error, errno, "/") : loop_new(&loop, error);
    if (r < 0)
        return r;
    set_environment(job);
    AUTO(workplace_close) Workplace workplace = workplace_open(folder, id, choose_log(job, &records.held));
    workplace_log(&workplace, "%s of the assignment %s", kind, id);
    string_set(&records.held.id, id);
    Run run = {folder, job, loop, &records.held, &workplace};
    return job->kind == JOB_BOOTSTRAP ? run_bootstrap(&run, error) : run_release(&run, error);
}

static void block_stop_signal(void) {
    sigset_t stop;
    sigemptyset(&stop);
    sigaddset(&stop, SIGTERM);
    sigprocmask(SIG_SETMASK, &stop, NULL);
}

int runner_main(const char *folder) {
    block_stop_signal();
    closefrom(STDERR_FILENO + 1); /* without systemd, the agent's connections come along */
    Error error;
    AUTO(job_clear) Job job = {0};
    AUTO(close) int lock = job_lock(folder, &error);
    int r = lock < 0 ? lock : job_take(folder, &job, &error);
    if (lock >= 0 && r == -ENOENT)
        return EXIT_SUCCESS;
    r = r ?: do_job(folder, &job, &error);
    if (r < 0)
        log_error("%s", error.message);

    /* A killed program that is stuck in the kernel keeps us, and so the lock: no second copy is started beside it. */
    alarm(0);
    while (wait(NULL) > 0)
        continue;
    return r < 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}
