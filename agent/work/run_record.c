#include "agent/work/run.h"
#include "lib/base/text.h"

#define MAX_STEP_BYTES 256

int run_save(const Run *run, RecordStage stage, WorkResult outcome, Error *error) {
    Record *record = run->record;
    record->stage = stage;
    string_set(&record->boot_id, run->job->boot_id);
    work_result_clear(&record->outcome);
    record->outcome = outcome;
    if (outcome.step)
        string_take(&record->outcome.step, text_clean_line(outcome.step, MAX_STEP_BYTES));
    if (outcome.message)
        string_take(&record->outcome.message, text_clean_line(outcome.message, OUTCOME_MAX_MESSAGE_BYTES));
    return record_save(run->records_folder, record, error);
}

int run_save_failure(const Run *run, WorkResult outcome, off_t log_size, Error *error) {
    /* An operation's output is read only by an order for logs. */
    bool is_of_assignment = !run->job->order.id;
    if (is_of_assignment && run->job->settings.report_output)
        outcome.output = run_log_tail(run, log_size);
    run_log(run, "failed%s%s: %s", outcome.step ? " at " : "", outcome.step ?: "", outcome.message);
    if (is_of_assignment)
        run_save_log_tail(run, log_size);
    RecordStage stage =
        run->kind->stage_after_failure ? run->kind->stage_after_failure(run, outcome.step) : RECORD_FAILED;
    return run_save(run, stage, outcome, error);
}

int run_save_error(const Run *run, Reason reason, const char *step, Error *error) {
    WorkResult outcome = {
        .reason = xstrdup(reason_name(reason)), .step = xstrdup(step), .message = xstrdup(error->message)};
    return run_save_failure(run, outcome, 0, error);
}

int run_save_success(const Run *run, Error *error) {
    return run_save(run, RECORD_SUCCEEDED, (WorkResult){.reason = xstrdup(reason_name(REASON_Succeeded))}, error);
}

int run_ask_for_reboot(const Run *run, const char *step, Error *error) {
    string_list_add(&run->record->reboots, step);
    run_log(run, "%s asks for a reboot", step);
    return run_save(run, RECORD_WANTS_REBOOT, (WorkResult){.step = xstrdup(step)}, error);
}
