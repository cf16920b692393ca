#include "agent/orders/say.h"
#include "lib/base/text.h"

static Decision decide_begun(const Situation *situation) {
    const Record *record = &situation->records->held;
    const char *kind = situation->order->kind;
    if (record->stage == RECORD_SUCCEEDED || record->stage == RECORD_FAILED)
        return say_outcome(record->stage == RECORD_FAILED ? WORK_FAILED : WORK_SUCCEEDED, record);
    if (record->stage == RECORD_DAMAGED)
        return say(WORK_FAILED, REASON_RecordDamaged, "what the %s did is not known, so it is not run again (%s)", kind,
                   record->outcome.message);
    if (record->stage == RECORD_WANTS_REBOOT && !situation->provisioning && !has_rebooted(situation))
        return say_disabled(WORK_RUNNING);
    /* Since it asked, its order may have been withdrawn and its Node uncordoned. */
    if (record->stage == RECORD_WANTS_REBOOT && situation->order->hold && !has_rebooted(situation))
        return say(WORK_WAITING, REASON_Held, "the %s can go on with its reboot", kind);
    if (record->stage == RECORD_WANTS_REBOOT && !has_rebooted(situation))
        return attempt(situation, ACTION_REBOOT, WORK_RUNNING,
                       say(WORK_RUNNING, REASON_Rebooting, "the host is rebooting"));
    if (record->stage == RECORD_WANTS_REBOOT)
        return attempt(situation, ACTION_RUN_ORDER, WORK_RUNNING,
                       say(WORK_RUNNING, REASON_Running, "the host has rebooted"));
    if (is_wiping(situation))
        return say_outcome(WORK_RUNNING, record);
    if (situation->runner_alive)
        return at_step(record, say(WORK_RUNNING, REASON_Running, "the %s is running", kind));
    return at_step(record, say(WORK_FAILED, REASON_Interrupted,
                               "%s before the %s had recorded a result, and it is never run twice",
                               has_rebooted(situation) ? "the host restarted" : "the runner was killed", kind));
}

static Decision decide_resumable(const Situation *situation) {
    const Record *record = &situation->records->held;
    const char *kind = situation->order->kind;
    bool is_fetching = !record->id || record->stage == RECORD_PREPARING;
    if (!situation->runner_alive && !situation->provisioning)
        return say_disabled(WORK_FAILED);
    if (situation->order->hold && !is_fetching && !(situation->runner_alive && record->stage == RECORD_STARTED))
        return say(WORK_WAITING, REASON_Held, "the %s has all that it needs", kind);
    WorkState state = is_fetching ? WORK_PREPARING : WORK_RUNNING;
    return at_step(record, attempt(situation, ACTION_RUN_ORDER, state,
                                   is_fetching ? say(state, REASON_Fetching, "fetching the programs and images")
                                               : say(state, REASON_Running, "the %s is running", kind)));
}

static Decision decide(const Situation *situation) {
    const WorkOrder *order = situation->order;
    if (!record_id_is_valid(order->id) || !situation->knows_kind)
        return say(WORK_FAILED, REASON_UnsupportedWork, "%s",
                   situation->knows_kind ? "an order's id may hold only letters, digits, dots, hyphens and underscores"
                                         : "this agent does not know that kind of work: upgrade it");
    if (situation->records->problem)
        return say(WORK_WAITING, REASON_StateUnreadable, "%s", situation->records->problem);
    if (situation->resumes && records_allow_resuming(situation->records))
        return decide_resumable(situation);
    if (situation->records->held.id)
        return decide_begun(situation);
    if (!situation->provisioning)
        return say_disabled(WORK_FAILED);
    if (situation->refusal)
        return say(WORK_FAILED, situation->refusal, "%s", situation->refusal_message);
    if (situation->resumes)
        return decide_resumable(situation);
    if (order->hold)
        return say(WORK_WAITING, REASON_Held, "the %s can start", order->kind);
    return attempt(situation, ACTION_RUN_ORDER, WORK_WAITING,
                   say(WORK_WAITING, REASON_Starting, "the %s is starting", order->kind));
}

Decision decide_order(const Situation *situation) {
    if (!situation->order || !situation->order->id)
        return (Decision){0};
    Decision decision = decide(situation);
    string_set(&decision.report.id, situation->order->id);
    return decision;
}
