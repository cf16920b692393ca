#include "agent/orders/lane.h"

#include "lib/base/log.h"
#include "lib/base/random.h"
#include "lib/base/text.h"

#define FIRST_SECRET_RETRY MILLISECONDS(20)
#define LONGEST_SECRET_RETRY SECONDS(15)
#define FIRST_RETRY SECONDS(2)
#define LONGEST_RETRY MINUTES(5)
#define UNREADABLE_RETRY SECONDS(15)
#define TIME_TO_REPORT_REBOOT SECONDS(1)
#define TIME_FOR_REBOOT MINUTES(10)

void lane_forget_attempt(Lane *lane) {
    free(lane->attempt.obstacle.message);
    lane->attempt = (Attempt){0};
}

void lane_fail_attempt(Lane *lane, Reason reason, const char *message) {
    Attempt *attempt = &lane->attempt;
    attempt->obstacle.reason = reason;
    string_take(&attempt->obstacle.message, text_clean_line(message, OUTCOME_MAX_MESSAGE_BYTES));
    attempt->awaits_runner = attempt->is_rebooting = false;
    attempt->failures++;
    attempt->not_before =
        clock_monotonic() + (attempt->awaits_secret
                                 ? random_backoff(attempt->failures, FIRST_SECRET_RETRY, LONGEST_SECRET_RETRY)
                                 : random_backoff(attempt->failures, FIRST_RETRY, LONGEST_RETRY));
    timer_start(lane->look, 0);
}

void lane_fail_secret(Lane *lane, Reason reason, const char *name, int status, const char *problem) {
    AUTO(free) char *message = status == 403
                                   ? xasprintf("waiting for the controller to let this host read the Secret %s", name)
                                   : xasprintf("cannot read the Secret %s: %s", name, problem);
    lane_fail_attempt(lane, reason, message);
}

void lane_note_host_change(Lane *lane) {
    if (!lane->attempt.awaits_secret)
        return;
    lane->attempt.failures = 0;
    lane->attempt.not_before = 0;
}

void lane_note_write(Lane *lane, int result, const Error *error) {
    if (result < 0)
        lane_fail_attempt(lane, REASON_StateNotWritable, error->message);
    timer_start(lane->look, 0);
}

static void on_launch_failed(const char *message, void *lane) {
    lane_fail_attempt(lane, REASON_RunnerFailed, message);
}

void lane_start_runner(Lane *lane, const Job *job) {
    Error error;
    lane->attempt.awaits_runner = true;
    lane_note_write(lane, launcher_start(lane->launcher, job, &error), &error);
}

static void on_reboot_failed(UNUSED const ChildResult *result, const char *failure, void *lane) {
    AUTO(free) char *message =
        xasprintf("the host must be rebooted, and the agent cannot do it (%s): reboot it by hand", failure);
    lane_fail_attempt(lane, REASON_RebootFailed, message);
}

void lane_reboot(Lane *lane) {
    log_info("rebooting, for %s", lane->report.id);
    lane->attempt.is_rebooting = true;
    lane->attempt.not_before = clock_monotonic() + TIME_FOR_REBOOT;
    timer_start_within(lane->look, TIME_FOR_REBOOT);
    execution_free(lane->reboot);
    lane->reboot = executor_reboot(lane->executor, on_reboot_failed, lane);
}

void lane_remove_unfinished_writes(Lane *lane) {
    if (!launcher_has_runner(lane->launcher))
        records_remove_unfinished(lane->folder);
}

static bool is_due(Lane *lane, Action action) {
    Usec now = clock_monotonic();
    if (action != lane->attempt.obstacle.action) {
        lane_forget_attempt(lane);
        lane->attempt.obstacle.action = action;
        lane->attempt.not_before = action == ACTION_REBOOT ? now + TIME_TO_REPORT_REBOOT : 0;
    }
    if (now < lane->attempt.not_before)
        timer_start_within(lane->look, lane->attempt.not_before - now);
    return now >= lane->attempt.not_before;
}

Decision lane_decide(Lane *lane, Decision (*decide)(const Situation *), Situation situation) {
    situation.obstacle = lane->attempt.obstacle;
    Decision decision = decide(&situation);
    /* A runner that leaves the same to be done again has got nowhere. */
    if (!situation.runner_alive && !situation.other_work && TAKE(lane->attempt.awaits_runner) &&
        decision.action == lane->attempt.obstacle.action) {
        lane_fail_attempt(lane, REASON_RunnerFailed,
                          "the runner ended without recording a result: see the journal, and whether the state "
                          "folder's disk is full");
        work_result_clear(&decision.report);
        return lane_decide(lane, decide, situation);
    }
    if (situation.records->problem)
        timer_start_within(lane->look, UNREADABLE_RETRY);
    if (decision.action != ACTION_NONE && !is_due(lane, decision.action))
        decision.action = ACTION_NONE;
    return decision;
}

bool lane_set_report(Lane *lane, WorkResult report) {
    AUTO(work_result_clear) WorkResult before = lane->report;
    lane->report = report;
    if (schema_equal(&work_result_schema, &before, &report))
        return false;
    if (report.id)
        log_info("%s/%s: %s (%s)%s%s%s%s", basename(lane->folder), report.id, work_state_names[report.state],
                 report.reason ?: "", report.step ? " at " : "", report.step ?: "", report.message ? ": " : "",
                 report.message ?: "");
    return true;
}

void lane_init(Lane *lane, const Executor *executor, const char *state_dir, const char *folder, Timer *look) {
    *lane = (Lane){executor, look, xasprintf("%s/%s", state_dir, folder)};
    lane->launcher = launcher_new(executor, lane->folder, look, on_launch_failed, lane);
    lane_remove_unfinished_writes(lane);
}

void lane_clear(Lane *lane) {
    lane_forget_attempt(lane);
    launcher_free(lane->launcher);
    execution_free(lane->reboot);
    work_result_clear(&lane->report);
    free(lane->folder);
}
