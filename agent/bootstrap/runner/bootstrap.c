/* The bootstrap job: the prepare hooks, and then the data's steps. */
#include "agent/bootstrap/runner/disks.h"
#include "agent/bootstrap/runner/files.h"
#include "agent/bootstrap/runner/ntp.h"
#include "agent/bootstrap/runner/run.h"
#include "agent/bootstrap/runner/shell.h"
#include "agent/bootstrap/runner/undo.h"
#include "agent/bootstrap/runner/units.h"
#include "agent/bootstrap/runner/users.h"
#include "lib/api/condition.h"
#include "lib/base/encoding.h"
#include "lib/base/file.h"

#define LONGEST_TIME_LIMIT_SECONDS (30 * 24 * 3600)

static int run_step(const Run *run, Journal *journal, const Step *step, RunSummary *summary, Error *error) {
    Workplace *workplace = run->workplace;
    workplace_log(workplace, "%s %s", step->name, step->file.path ?: step->user.name ?: "starts");
    switch (step->kind) {
    case STEP_FILE:
        return files_apply_step(workplace, journal, step, error);
    case STEP_USER:
        return users_apply(workplace, journal, &step->user, error);
    case STEP_NTP:
        return ntp_apply(workplace, journal, &step->ntp, error);
    default: { /* only these take long enough to be worth a record of their own */
        int r = run_save(run, RECORD_STARTED, (AssignmentReport){.step = xstrdup(step->name)}, error);
        return r ?: shell_run_step(workplace, step, run->job->settings.report_output, summary, error);
    }
    }
}

static RunSummary run_steps(const Run *run, const BootstrapData *data) {
    RunSummary summary = {.names_sentinel = data->names_sentinel};
    AUTO(journal_clear) Journal journal = {0};
    Error error;
    FOR_EACH(step, &data->steps) {
        summary.abort_code = run_step(run, &journal, step, &summary, &error);
        if (summary.abort_code < 0) {
            summary.abort_step = summary.abort_step ?: xstrdup(step->name);
            summary.abort_message = xstrdup(error.message);
            break;
        }
    }
    if (undo_seal(run->workplace, &journal, &error) < 0) /* the release then goes by ages */
        workplace_log(run->workplace, "%s", error.message);
    summary.sentinel_exists = access(BOOTSTRAP_SENTINEL, F_OK) == 0;
    return summary;
}

static int64_t time_limit_seconds(const BootstrapOrder *order) {
    if (!order || order->timeout_seconds <= 0)
        return DEFAULT_BOOTSTRAP_SECONDS;
    return order->timeout_seconds < LONGEST_TIME_LIMIT_SECONDS ? order->timeout_seconds : LONGEST_TIME_LIMIT_SECONDS;
}

static int run_data(const Run *run, const BootstrapData *data, Error *error) {
    if (file_remove_durably(BOOTSTRAP_SENTINEL, error) < 0)
        return run_save_error(run, REASON(BootstrapFailed), NULL, error);
    int r = run_save(run, RECORD_STARTED, (AssignmentReport){0}, error);
    if (r < 0)
        return r;

    workplace_set_time_limit(run->workplace, time_limit_seconds(run->job->variables.assignment.bootstrap));
    AUTO(snapshot_clear) Snapshot snapshot = {0};
    if (snapshot_take(run->workplace, &snapshot, error) < 0)
        return run_save_error(run, REASON(BootstrapFailed), NULL, error);
    units_start_installed_services(run->workplace);
    AUTO(run_summary_clear) RunSummary summary = run_steps(run, data);
    if (snapshot_finish(run->workplace, &snapshot, error) < 0) /* the release tries again */
        workplace_log(run->workplace, "%s", error->message);

    Verdict verdict = verdict_reach(&summary, &run->workplace->warnings);
    if (!verdict.succeeded)
        return run_save_failure(run, verdict.outcome, verdict.log_size, error);
    const char *warning = verdict.outcome.message;
    workplace_log(run->workplace, "succeeded%s%s", warning ? ", but " : "", warning ?: "");
    return run_save(run, RECORD_SUCCEEDED, verdict.outcome, error);
}

int run_bootstrap(const Run *run, Error *error) {
    AUTO(buffer_clear) Buffer bytes = {0};
    AUTO(bootstrap_data_clear) BootstrapData data = {0};
    if (base64_decode(run->job->data ?: "", &bytes, error) < 0 ||
        bootstrap_data_parse("data", bytes.data, bytes.size, &run->job->variables, &data, error) < 0)
        return run_save_error(run, REASON(InvalidBootstrapData), NULL, error);
    FOR_EACH(note, &data.notes)
        workplace_log(run->workplace, "note: %s", *note);

    const Assignment *assignment = &run->job->variables.assignment;
    bool untouched = run->record->reboots.count == 0;
    if (disks_verify(run->workplace, assignment, untouched, error) < 0) {
        run->record->untouched = untouched;
        return run_save_error(run, REASON(DiskChanged), NULL, error);
    }
    int r = run_hooks(run, error);
    if (r > 0 && disks_verify(run->workplace, assignment, false, error) < 0)
        return run_save_error(run, REASON(DiskChanged), NULL, error);
    return r <= 0 ? r : run_data(run, &data, error);
}
