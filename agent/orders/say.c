#include "agent/orders/say.h"

#include "lib/base/text.h"

Decision say(WorkState state, Reason reason, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *message = xvasprintf(format, arguments);
    va_end(arguments);
    return (Decision){.report = {.state = state, .reason = xstrdup(reason_name(reason)), .message = message}};
}

Decision say_outcome(WorkState state, const Record *record) {
    Decision decision = {0};
    schema_copy(&work_result_schema, &record->outcome, &decision.report);
    decision.report.state = state;
    return decision;
}

Decision at_step(const Record *record, Decision decision) {
    string_set(&decision.report.step, record->outcome.step);
    return decision;
}

Decision attempt(const Situation *situation, Action action, WorkState if_hindered, Decision decision) {
    const Obstacle *obstacle = &situation->obstacle;
    if (obstacle->reason && obstacle->action == action) {
        work_result_clear(&decision.report);
        decision = say(if_hindered, obstacle->reason, "%s", obstacle->message);
    } else if (situation->other_work && !situation->runner_alive) {
        WorkState state = decision.report.state;
        work_result_clear(&decision.report);
        decision = say(state, REASON_HostBusy, "waiting for the end of %s", situation->other_work);
    }
    decision.action = situation->runner_alive || situation->other_work ? ACTION_NONE : action;
    return decision;
}

bool has_rebooted(const Situation *situation) {
    return !streq(situation->records->held.boot_id, situation->boot_id);
}

Decision say_disabled(WorkState state) {
    return say(state, REASON_ProvisioningDisabled, "the host's agent.yaml says \"provisioning: false\"");
}

bool is_wiping(const Situation *situation) {
    const WorkResult *outcome = &situation->records->held.outcome;
    return situation->runner_alive && reason_parse(outcome->reason) == REASON_Wiping;
}
