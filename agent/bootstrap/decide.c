#include "agent/bootstrap/decide.h"

#include "lib/api/condition.h"
#include "lib/base/text.h"

#define HOW_TO_RELEASE "`ferrulectl release HOST` resets the host; with `--cleanup None` it only forgets the assignment"

PRINTF(3, 4) static Decision say(AssignmentState state, const char *reason, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *message = xvasprintf(format, arguments);
    va_end(arguments);
    return (Decision){.report = {.state = state, .reason = xstrdup(reason), .message = message}};
}

static Decision say_outcome(AssignmentState state, const Record *record) {
    Decision decision = {0};
    schema_copy(&assignment_report_schema, &record->outcome, &decision.report);
    decision.report.state = state;
    return decision;
}

static Decision at_step(const Record *record, Decision decision) {
    string_set(&decision.report.step, record->outcome.step);
    return decision;
}

/* Adds an action. While that meets an obstacle, the report is about the obstacle, in the state `if_hindered`. */
static Decision attempt(const Situation *situation, Action action, AssignmentState if_hindered, Decision decision) {
    const Obstacle *obstacle = &situation->obstacle;
    if (obstacle->reason && obstacle->action == action) {
        assignment_report_clear(&decision.report);
        decision = say(if_hindered, obstacle->reason, "%s", obstacle->message);
    }
    decision.action = situation->runner_alive ? ACTION_NONE : action;
    return decision;
}

static bool has_rebooted(const Situation *situation) {
    return !streq(situation->records->held.boot_id, situation->boot_id);
}

/* What the record says, whatever the orders are. */
static Decision describe_record(const Situation *situation) {
    const Record *record = &situation->records->held;
    bool preparing = record->stage == RECORD_PREPARING;
    switch (record->stage) {
    case RECORD_PREPARING:
    case RECORD_STARTED:
        if (!situation->runner_alive)
            return at_step(record, say(ASSIGNMENT_FAILED, REASON(BootstrapInterrupted),
                                       "%s before bootstrap had recorded a result, and it is never run twice: replace "
                                       "the Machine",
                                       has_rebooted(situation) ? "the host restarted"
                                                               : "the runner was killed, or its disk filled up,"));
        return at_step(record, preparing ? say(ASSIGNMENT_PREPARING, REASON(Preparing), "the prepare hooks are running")
                                         : say(ASSIGNMENT_RUNNING, REASON(Bootstrapping), "bootstrap is running"));
    case RECORD_WANTS_REBOOT:
        return at_step(record,
                       has_rebooted(situation)
                           ? say(ASSIGNMENT_PREPARING, REASON(Preparing), "the host has rebooted, as a hook asked")
                           : say(ASSIGNMENT_PREPARING, REASON(Rebooting), "a prepare hook has asked for a reboot"));
    case RECORD_SUCCEEDED:
        return say_outcome(ASSIGNMENT_SUCCEEDED, record);
    case RECORD_FAILED:
        return say_outcome(ASSIGNMENT_FAILED, record);
    case RECORD_RELEASING:
    case RECORD_RELEASE_WANTS_REBOOT:
    case RECORD_CLEANED:
    case RECORD_VERIFIED:
        return say(ASSIGNMENT_RELEASING, REASON(CleaningUp), "the host is being reset");
    case RECORD_RELEASE_FAILED:
        return say_outcome(ASSIGNMENT_RELEASE_FAILED, record);
    default:
        return say(ASSIGNMENT_FAILED, REASON(RecordDamaged),
                   "what bootstrap did is not known, so it is not run again: replace the Machine (%s)",
                   record->outcome.message);
    }
}

bool decide_may_bootstrap(const Records *records, const char *id, const char *boot_id) {
    const Record *held = &records->held;
    if (records->problem || records->released)
        return false;
    return !held->id || (streq(held->id, id) && held->stage == RECORD_WANTS_REBOOT && !streq(held->boot_id, boot_id));
}

static bool holds_this_assignment(const Situation *situation) {
    return streq(situation->records->held.id, situation->assignment->id);
}

static Decision say_disabled(AssignmentState state) {
    return say(state, REASON(ProvisioningDisabled), "the host's agent.yaml says \"provisioning: false\"");
}

static Decision decide_bootstrap(const Situation *situation) {
    const Assignment *assignment = situation->assignment;
    const Record *held = &situation->records->held;
    bool resuming = holds_this_assignment(situation);
    if (resuming && held->stage >= RECORD_RELEASING) /* the order was lost, as in a restore from a backup */
        return say(ASSIGNMENT_FAILED, REASON(AlreadyReleased),
                   "the host has begun to release this assignment, and runs none twice: replace the Machine");
    if (resuming && (held->stage != RECORD_WANTS_REBOOT || situation->runner_alive))
        return describe_record(situation);
    if (!resuming && held->id)
        return say(ASSIGNMENT_WAITING, REASON(AnotherAssignmentHeld),
                   "the host still holds the assignment %s, which was never released. Delete this Machine; "
                   "then " HOW_TO_RELEASE,
                   held->id);

    AssignmentState waiting = resuming ? ASSIGNMENT_PREPARING : ASSIGNMENT_WAITING;
    if (situation->runner_alive)
        return say(waiting, REASON(Starting), "bootstrap is starting");
    if (!situation->provisioning)
        return say_disabled(waiting);
    if (assignment->adopt)
        return attempt(situation, ACTION_ADOPT, waiting,
                       say(waiting, REASON(Starting), "the adoption is being recorded"));
    if (!assignment->bootstrap && resuming)
        return say(ASSIGNMENT_FAILED, REASON(BootstrapInterrupted), "bootstrap was called off: replace the Machine");
    if (!assignment->bootstrap)
        return say(ASSIGNMENT_FAILED, REASON(RecordMissing),
                   "the assignment says that bootstrap has ended, but the host has no record of it: it was reinstalled "
                   "or lost its state. Replace the Machine");
    if (!decide_may_bootstrap(situation->records, assignment->id, situation->boot_id))
        return attempt(situation, ACTION_REBOOT, waiting, describe_record(situation));
    return attempt(situation, ACTION_BOOTSTRAP, waiting,
                   resuming ? describe_record(situation) : say(waiting, REASON(Starting), "bootstrap is starting"));
}

static Decision finish_release(const Situation *situation) {
    return attempt(situation, ACTION_MARK_RELEASED, ASSIGNMENT_RELEASE_FAILED,
                   say(ASSIGNMENT_RELEASING, REASON(CleaningUp), "the release is being recorded"));
}

static Decision decide_reboot(const Situation *situation) {
    const Record *record = &situation->records->held;
    const char *why = record->outcome.message ?: "the cleanup asks for it";
    if (situation->reboots_only_on_order && situation->assignment->release->cleanup != CLEANUP_REBOOT)
        return say(ASSIGNMENT_RELEASE_FAILED, REASON(RebootRequired),
                   "the host needs a reboot (%s), and its agent.yaml says \"rebootIfNeeded: false\": reboot it", why);
    return attempt(situation, ACTION_REBOOT, ASSIGNMENT_RELEASE_FAILED,
                   say(ASSIGNMENT_RELEASING, REASON(Rebooting), "the host %s, and is rebooting: %s",
                       record->stage == RECORD_CLEANED ? "has been reset" : "could not be reset yet", why));
}

static Decision decide_reset(const Situation *situation) {
    const Record *record = &situation->records->held;
    if (!situation->provisioning)
        return say_disabled(ASSIGNMENT_RELEASE_FAILED);
    if (record->stage == RECORD_RELEASE_FAILED) {
        Decision decision = describe_record(situation);
        decision.action = situation->runner_alive ? ACTION_NONE : ACTION_RELEASE;
        return decision;
    }
    if (record->stage == RECORD_VERIFIED)
        return finish_release(situation);
    if ((record->stage == RECORD_CLEANED || record->stage == RECORD_RELEASE_WANTS_REBOOT) && !has_rebooted(situation))
        return decide_reboot(situation);
    return attempt(situation, ACTION_RELEASE, ASSIGNMENT_RELEASE_FAILED,
                   say(ASSIGNMENT_RELEASING, REASON(CleaningUp), "the host is being reset"));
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
        Decision decision = say(ASSIGNMENT_RELEASING, REASON(StoppingBootstrap),
                                "bootstrap is being stopped; a prepare hook that is at work may finish first");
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
        return (Decision){.report = {.state = ASSIGNMENT_RELEASED,
                                     .reason = xstrdup(REASON(Released)),
                                     .message = xstrdup(records->left)}};
    if (!valid)
        return say(ASSIGNMENT_FAILED, REASON(InvalidAssignment),
                   "an assignment's id may hold only letters, digits, dots, hyphens and underscores");
    if (records->problem)
        return say(release ? ASSIGNMENT_RELEASE_FAILED : ASSIGNMENT_WAITING, REASON(StateUnreadable), "%s",
                   records->problem);
    if (records->released)
        return say(ASSIGNMENT_FAILED, REASON(AlreadyReleased),
                   "the host has released this assignment before, and runs none twice: replace the Machine");
    if (assignment->release && !release)
        return say(ASSIGNMENT_RELEASE_FAILED, REASON(UnknownCleanup),
                   "this agent does not know the kind of cleanup that was ordered: upgrade it");
    return release ? decide_release(situation) : decide_bootstrap(situation);
}

/* With no order, nothing is started, stopped or reset. */
static Decision decide_unassigned(const Situation *situation) {
    Decision decision = describe_record(situation);
    const Record *held = &situation->records->held;
    decision.report.adopted =
        (OptionalBool){held->stage != RECORD_DAMAGED, streq(held->outcome.reason, REASON(Adopted))};
    if (situation->host_known) {
        string_set(&decision.report.reason, REASON(AssignmentWithdrawn));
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
