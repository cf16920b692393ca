#include "agent/work/runner.h"

#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "lib/base/file.h"
#include "lib/base/log.h"
#include "lib/base/text.h"

static void set_environment(const Job *job) {
    umask(022);
    setenv("HOME", "/root", false);
    FOR_EACH(variable, &job->settings.environment)
        setenv(variable->key, variable->value, true);
}

static bool may_run(const WorkKind *kind, const Records *records, const Job *job) {
    if (kind->undoes)
        return records->held.id != NULL;
    return records_allow_run(records, job_id(job), job->boot_id) || (kind->resumes && records_allow_resuming(records));
}

static int do_job(const char *folder, const Job *job, const WorkKind *kind, Error *error) {
    const char *id = job_id(job);
    AUTO(records_clear) Records records = records_load(folder, id);
    if (!kind || !kind->run || !may_run(kind, &records, job))
        return error_set(error, EALREADY, "the records do not allow a %s of %s", job->kind, id);

    AUTO(sd_event_unref) sd_event *loop = NULL;
    int r = chdir("/") < 0 ? error_set_errno(error, errno, "/") : loop_new(&loop, error);
    if (r < 0)
        return r;
    set_environment(job);
    string_set(&records.held.id, id);
    AUTO(free) char *work_folder = record_work_folder(folder, id);
    Run run = {kind, job, &records.held, folder, work_folder, {loop}};
    run_open_log(&run);
    run_log(&run, "%s of %s", kind->name, id);
    /* The host may have changed since the agent asked. */
    Reason refusal = kind->refuse ? kind->refuse(job, folder, error) : REASON_NONE;
    r = refusal ? run_save_error(&run, refusal, NULL, error) : kind->run(&run, error);
    close(run.log_fd);
    free(run.log_path);
    string_list_clear(&run.warnings);
    return r;
}

static void block_stop_signal(void) {
    sigset_t stop;
    sigemptyset(&stop);
    sigaddset(&stop, SIGTERM);
    sigprocmask(SIG_SETMASK, &stop, NULL);
}

int runner_main(const char *folder, const WorkKind *(*find_kind)(const char *name)) {
    block_stop_signal();
    closefrom(STDERR_FILENO + 1); /* without systemd, the agent's connections come along */
    Error error;
    AUTO(job_clear) Job job = {0};
    AUTO(close) int lock = job_lock(folder, &error);
    int r = lock < 0 ? lock : job_take(folder, &job, &error);
    if (lock >= 0 && r == -ENOENT)
        return EXIT_SUCCESS;
    r = r ?: do_job(folder, &job, find_kind(job.kind), &error);
    if (r < 0)
        log_error("%s", error.message);

    /* A killed program that is stuck in the kernel keeps us, and so the lock: no second copy is started beside it. */
    alarm(0);
    while (wait(NULL) > 0)
        continue;
    return r < 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}
