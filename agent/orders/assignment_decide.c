#include "agent/hooks/hook.h"
#include "agent/orders/say.h"
#include "lib/base/text.h"

#define HOW_TO_RELEASE "`ferrulectl release HOST` resets the host; with `--cleanup None` it only forgets the assignment"

/* What the record says, whatever the orders are. */
static Decision describe_record(const Situation *situation) {
    const Record *record = &situation->records->held;
    bool preparing = record->stage == RECORD_PREPARING;
    switch (record->stage) {
    case RECORD_PREPARING:
    case RECORD_STARTED:
        if (!situation->runner_alive)
            return at_step(record, say(WORK_FAILED, REASON_BootstrapInterrupted,
                                       "%s before bootstrap had recorded a result, and it is never run twice: replace "
                                       "the Machine",
                                       has_rebooted(situation) ? "the host restarted"
                                                               : "the runner was killed, or its disk filled up,"));
        if (text_after_prefix(record->outcome.step, hook_stage_names[HOOK_KUBERNETES]))
            return at_step(record, say(WORK_PREPARING, REASON_Preparing, "Kubernetes is being installed"));
        return at_step(record, preparing ? say(WORK_PREPARING, REASON_Preparing, "the prepare hooks are running")
                                         : say(WORK_RUNNING, REASON_Bootstrapping, "bootstrap is running"));
    case RECORD_WANTS_REBOOT:
        return at_step(record, has_rebooted(situation)
                                   ? say(WORK_PREPARING, REASON_Preparing, "the host has rebooted, as a hook asked")
                                   : say(WORK_PREPARING, REASON_Rebooting, "a prepare hook has asked for a reboot"));
    case RECORD_SUCCEEDED:
        return say_outcome(WORK_SUCCEEDED, record);
    case RECORD_FAILED:
        return say_outcome(WORK_FAILED, record);
    case RECORD_RELEASING:
    case RECORD_RELEASE_WANTS_REBOOT:
    case RECORD_CLEANED:
    case RECORD_VERIFIED:
        return say(WORK_RELEASING, REASON_CleaningUp, "the host is being reset");
    case RECORD_RELEASE_FAILED:
        return say_outcome(WORK_RELEASE_FAILED, record);
    default:
        return say(WORK_FAILED, REASON_RecordDamaged,
                   "what bootstrap did is not known, so it is not run again: replace the Machine (%s)",
                   record->outcome.message);
    }
}

static bool holds_this_assignment(const Situation *situation) {
    return streq(situation->records->held.id, situation->assignment->id);
}

static Decision decide_bootstrap(const Situation *situation) {
    const Assignment *assignment = situation->assignment;
    const Record *held = &situation->records->held;
    bool resuming = holds_this_assignment(situation);
    if (resuming && record_is_releasing(held)) /* the order was lost, as in a restore from a backup */
        return say(WORK_FAILED, REASON_AlreadyReleased,
                   "the host has begun to release this assignment, and runs none twice: replace the Machine");
    if (resuming && (held->stage != RECORD_WANTS_REBOOT || situation->runner_alive))
        return describe_record(situation);
    if (!resuming && held->id)
        return say(WORK_WAITING, REASON_AnotherAssignmentHeld,
                   "the host still holds the assignment %s, which was never released. Delete this Machine; "
                   "then " HOW_TO_RELEASE,
                   held->id);

    WorkState waiting = resuming ? WORK_PREPARING : WORK_WAITING;
    if (situation->runner_alive)
        return say(waiting, REASON_Starting, "bootstrap is starting");
    if (!situation->provisioning)
        return say_disabled(waiting);
    if (assignment->adopt)
        return attempt(situation, ACTION_ADOPT, waiting,
                       say(waiting, REASON_Starting, "the adoption is being recorded"));
    if (!assignment->bootstrap && resuming)
        return say(WORK_FAILED, REASON_BootstrapInterrupted, "bootstrap was cancelled: replace the Machine");
    if (!assignment->bootstrap)
        return say(WORK_FAILED, REASON_RecordMissing,
                   "the assignment says that bootstrap has ended, but the host has no record of it: it was reinstalled "
                   "or lost its state. Replace the Machine");
    if (!records_allow_run(situation->records, assignment->id, situation->boot_id))
        return attempt(situation, ACTION_REBOOT, waiting, describe_record(situation));
    return attempt(situation, ACTION_BOOTSTRAP, waiting,
                   resuming ? describe_record(situation) : say(waiting, REASON_Starting, "bootstrap is starting"));
}

static Decision finish_release(const Situation *situation) {
    return attempt(situation, ACTION_MARK_RELEASED, WORK_RELEASE_FAILED,
                   say(WORK_RELEASING, REASON_CleaningUp, "the release is being recorded"));
}

static Decision decide_reboot(const Situation *situation) {
    const Record *record = &situation->records->held;
    const char *why = record->outcome.message ?: "the cleanup asks for it";
    if (situation->reboots_only_on_order && situation->assignment->release->cleanup != CLEANUP_REBOOT)
        return say(WORK_RELEASE_FAILED, REASON_RebootRequired,
                   "the host needs a reboot (%s), and its agent.yaml says \"rebootIfNeeded: false\": reboot it", why);
    return attempt(situation, ACTION_REBOOT, WORK_RELEASE_FAILED,
                   say(WORK_RELEASING, REASON_Rebooting, "the host %s, and is rebooting: %s",
                       record->stage == RECORD_CLEANED ? "has been reset" : "could not be reset yet", why));
}

static Decision decide_reset(const Situation *situation) {
    const Record *record = &situation->records->held;
    if (!situation->provisioning)
        return say_disabled(WORK_RELEASE_FAILED);
    if (record->stage == RECORD_RELEASE_FAILED) {
        Decision decision = describe_record(situation);
        decision.action = situation->runner_alive || situation->other_work ? ACTION_NONE : ACTION_RELEASE;
        return decision;
    }
    if (is_wiping(situation))
        return say_outcome(WORK_RELEASING, record);
    if (record->stage == RECORD_VERIFIED)
        return finish_release(situation);
    /* A record of 0.1.0 gives no cause for a reboot: the last look finds out whether there is one. */
    bool has_cause = record->outcome.message || situation->assignment->release->cleanup == CLEANUP_REBOOT;
    bool wants_reboot = record->stage == RECORD_RELEASE_WANTS_REBOOT || (record->stage == RECORD_CLEANED && has_cause);
    if (wants_reboot && !has_rebooted(situation))
        return decide_reboot(situation);
    return attempt(situation, ACTION_RELEASE, WORK_RELEASE_FAILED,
                   say(WORK_RELEASING, REASON_CleaningUp, "the host is being reset"));
}

static Decision decide_release(const Situation *situation) {
    const Record *record = &situation->records->held;
    bool ours = holds_this_assignment(situation);
    if (record->id && !ours) { /* a runner, if there is one, works for the other assignment */
        Decision decision = finish_release(situation);
        decision.action = ACTION_MARK_RELEASED;
        return decision;
    }

    bool bootstrapping = !ours || record->stage == RECORD_PREPARING || record->stage == RECORD_WANTS_REBOOT ||
                         record->stage == RECORD_STARTED;
    if (bootstrapping && situation->runner_alive) {
        Decision decision = say(WORK_RELEASING, REASON_StoppingBootstrap,
                                "bootstrap is being stopped; a prepare hook that is running may finish first");
        decision.stop_bootstrap = true;
        return decision;
    }
    if (!ours || record->untouched || situation->assignment->release->cleanup == CLEANUP_NONE)
        return finish_release(situation);
    return decide_reset(situation);
}

static Decision decide_assigned(const Situation *situation) {
    const Assignment *assignment = situation->assignment;
    const Records *records = situation->records;
    bool release = assignment->release && assignment->release->cleanup != CLEANUP_UNSET;
    bool valid = record_id_is_valid(assignment->id);

    if (release && (records->released || !valid))
        return (Decision){.report = {.state = WORK_RELEASED,
                                     .reason = xstrdup(reason_name(REASON_Released)),
                                     .message = xstrdup(records->left)}};
    if (!valid)
        return say(WORK_FAILED, REASON_InvalidAssignment,
                   "an assignment's id may hold only letters, digits, dots, hyphens and underscores");
    if (records->problem)
        return say(release ? WORK_RELEASE_FAILED : WORK_WAITING, REASON_StateUnreadable, "%s", records->problem);
    if (records->released)
        return say(WORK_FAILED, REASON_AlreadyReleased,
                   "the host has released this assignment before, and runs none twice: replace the Machine");
    if (assignment->release && !release)
        return say(WORK_RELEASE_FAILED, REASON_UnknownCleanup,
                   "this agent does not know the kind of cleanup that was ordered: upgrade it");
    return release ? decide_release(situation) : decide_bootstrap(situation);
}

/* With no order, nothing is started, stopped or reset. */
static Decision decide_unassigned(const Situation *situation) {
    Decision decision = describe_record(situation);
    const Record *held = &situation->records->held;
    decision.report.adopted =
        (OptionalBool){held->stage != RECORD_DAMAGED, reason_parse(held->outcome.reason) == REASON_Adopted};
    if (situation->host_known) {
        string_set(&decision.report.reason, reason_name(REASON_AssignmentWithdrawn));
        string_set(&decision.report.message, "the assignment was removed before the host had released it, so the host "
                                             "was left as it is. " HOW_TO_RELEASE);
    }
    return decision;
}

Decision decide_assignment(const Situation *situation) {
    const Assignment *assignment = situation->assignment;
    bool assigned = assignment && !(assignment->release && assignment->release->cleanup == CLEANUP_GIVE_UP);
    const char *id = assigned ? assignment->id : situation->records->held.id;
    if (!id)
        return (Decision){0};
    Decision decision = assigned ? decide_assigned(situation) : decide_unassigned(situation);
    string_set(&decision.report.id, id);
    return decision;
}
