#include "controller/host/lifecycle.h"

#include <inttypes.h>

#include "lib/api/log_secret.h"
#include "lib/api/names.h"
#include "lib/base/buffer.h"
#include "lib/base/text.h"

/* After a cleanup, how long a cluster that cannot be reached may hold the host back. */
#define NODE_DELETION_SECONDS 15

/* What the agent says about this assignment; a report on any other does not count. */
static const WorkResult *reported_assignment(const HostView *view) {
    static const WorkResult nothing;
    const WorkResult *reported = view->report ? view->report->status.assignment : NULL;
    return reported && streq(reported->id, view->host->spec.assignment->id) ? reported : &nothing;
}

/* One reason that the schema refuses would block the whole status. */
static const char *usable_reason(const char *reason, Reason fallback) {
    static const char letters[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
    bool valid = !text_is_empty(reason) && strlen(reason) <= 64 && reason[strspn(reason, letters)] == '\0';
    return valid ? reason : reason_name(fallback);
}

/* The seconds left of `allowed`, counted from when a condition took its present status. */
static int64_t seconds_left(const HostView *view, const char *type, ConditionStatus status, int64_t allowed) {
    const Condition *before = conditions_find(&view->host->status.conditions, type);
    bool running = before && before->status == status;
    return running ? before->last_transition.seconds + allowed - view->pass->now.seconds : allowed;
}

static char *describe_step(const char *message, const char *step, OptionalInt exit_status, const char *output) {
    Buffer text = {0};
    buffer_append_text(&text, message ?: "It failed.");
    if (step)
        buffer_printf(&text, "\nStep: %s", step);
    if (exit_status.known)
        buffer_printf(&text, "\nExit status: %" PRId64, exit_status.value);
    if (output)
        buffer_printf(&text, "\nLast output:\n%s", output);
    return buffer_take(&text);
}

static char *clean(const char *text) {
    return text ? text_clean_block(text, strlen(text), 2048) : NULL;
}

static int64_t count_earlier_failures(const Host *host) {
    const HostFailure *earlier = host->status.last_failure;
    bool goes_on = earlier && streq(earlier->group, host->spec.assignment->group) &&
                   streq(earlier->assignment_id, meta_annotation(&host->meta, ANNOTATION_FAILED_BOOTSTRAP));
    return goes_on ? earlier->count : 0;
}

static HostStage fail(HostStatus *status, const HostView *view, const char *reason, const char *message) {
    const Assignment *assignment = view->host->spec.assignment;
    const WorkResult *reported = reported_assignment(view);
    HostFailure *failure = status->last_failure;
    if (!failure || !streq(failure->assignment_id, assignment->id)) {
        schema_free(&host_failure_schema, failure);
        failure = status->last_failure = NEW(HostFailure);
        *failure = (HostFailure){
            .assignment_id = xstrdup(assignment->id),
            .machine = xstrdup(assignment->machine),
            .time = view->pass->now,
            .reason = xstrdup(usable_reason(reason, REASON_BootstrapFailed)),
            .message = clean(message),
            .step = clean(reported->step),
            .exit_status = reported->exit_status,
            .output = clean(reported->output),
            .log_secret_name = reported->state == WORK_FAILED ? log_secret_name(view->host->meta.name) : NULL,
            .group = xstrdup(assignment->group),
            .count = count_earlier_failures(view->host) + 1,
        };
    }
    AUTO(free) char *text = describe_step(failure->message, failure->step, failure->exit_status, failure->output);
    conditions_add_named(&status->conditions, HOST_CONDITION_BOOTSTRAPPED, CONDITION_FALSE, failure->reason,
                         "Bootstrap failed, and does not run again for this Machine: %s", text);
    return STAGE_FAILED;
}

static void await_start(Lifecycle *lifecycle, ConditionList *conditions, const HostView *view) {
    static const char type[] = HOST_CONDITION_BOOTSTRAPPED;
    const Assignment *assignment = view->host->spec.assignment;
    const WorkResult *reported = reported_assignment(view);
    bool is_leftover = false;
    const Node *obstacle = link_find_obstacle(&view->link, &is_leftover);

    if (view->machine != MACHINE_NAMES_SECRET) {
        conditions_add(conditions, type, CONDITION_FALSE, REASON_DataWithheld,
                       "The host may read the Secret %s only while the FerruleMachine %s holds this assignment and its "
                       "Machine names that Secret.",
                       assignment->bootstrap->secret_name, assignment->machine);
    } else if (view->node_visibility == NODES_CONNECTING || !view->report) {
        conditions_add(conditions, type, CONDITION_FALSE, REASON_CheckingForOldNode,
                       "Looking whether the cluster %s has a Node of the name that the host reports.",
                       assignment->cluster);
    } else if (obstacle && reason_parse(reported->reason) == REASON_AnotherAssignmentHeld) {
        /* The Node is that assignment's. */
        conditions_add(conditions, type, CONDITION_FALSE, REASON_AnotherAssignmentHeld, "%s", reported->message ?: "");
    } else if (obstacle && is_leftover) {
        lifecycle->node_to_delete = meta_is_deleting(&obstacle->meta) ? NULL : obstacle;
        conditions_add(conditions, type, CONDITION_FALSE, REASON_DeletingOldNode,
                       "Node %s is a stale Node of this host, and is being deleted.", obstacle->meta.name);
    } else if (obstacle) {
        conditions_add(conditions, type, CONDITION_FALSE, REASON_NodeNameInUse,
                       "The cluster %s has a Node %s already, so the join would be refused. Delete that Node if it is "
                       "stale.",
                       assignment->cluster, obstacle->meta.name);
    } else if (view->earlier_machine) {
        conditions_add(conditions, type, CONDITION_FALSE, REASON_DeletingOldNode,
                       "Machine %s is still being deleted, and would delete this host's new Node.",
                       view->earlier_machine);
    } else {
        lifecycle->rights.secret_name = assignment->bootstrap->secret_name;
        conditions_add_named(conditions, type, CONDITION_FALSE, usable_reason(reported->reason, REASON_AwaitingAgent),
                             "%s", reported->message ?: "The agent has not started the assignment yet.");
    }
}

/* A connected agent keeps the time limit itself. This is for one that went silent and stayed so. */
static bool silent_for_too_long(Lifecycle *lifecycle, const HostStatus *status, const HostView *view) {
    int64_t allowed = view->host->spec.assignment->bootstrap->timeout_seconds;
    const Condition *connected = conditions_find(&status->conditions, HOST_CONDITION_CONNECTED);
    if (connected->status != CONDITION_FALSE || allowed <= 0)
        return false;
    int64_t left = seconds_left(view, HOST_CONDITION_CONNECTED, CONDITION_FALSE, allowed);
    lifecycle->look_again_after = left > 0 ? SECONDS(left) : 0;
    return left <= 0;
}

/* The host was reinstalled, or the assignment comes from a backup that is older than its release. A damaged record
 * can hide either. */
static bool bootstrap_is_undone(const HostView *view, const WorkResult *reported) {
    Reason reason = reason_parse(reported->reason);
    bool has_no_record =
        reason == REASON_AlreadyReleased || reason == REASON_RecordMissing || reason == REASON_RecordDamaged;
    return has_no_record && !view->report->status.node.joined;
}

static HostStage follow_bootstrap(Lifecycle *lifecycle, HostStatus *status, const HostView *view) {
    static const char type[] = HOST_CONDITION_BOOTSTRAPPED;
    const Host *host = view->host;
    const Assignment *assignment = host->spec.assignment;
    const WorkResult *reported = reported_assignment(view);

    if (streq(meta_annotation(&host->meta, ANNOTATION_FAILED_BOOTSTRAP), assignment->id) ||
        (reported->state == WORK_FAILED && (assignment->bootstrap || bootstrap_is_undone(view, reported))))
        return reported->state == WORK_FAILED ? fail(status, view, reported->reason, reported->message)
                                              : fail(status, view, NULL, "The details are not known here.");
    if (assignment->bootstrap && assignment->user && !streq(assignment->user, host->spec.user))
        return fail(status, view, reason_name(REASON_UserChanged),
                    "The host's spec.user changed before bootstrap had ended.");

    if (assignment->adopt) {
        conditions_add(&status->conditions, type, CONDITION_TRUE, REASON_Adopted,
                       "The running Node is adopted, with no bootstrap.");
        return STAGE_BOOTSTRAPPED;
    }
    if (!assignment->bootstrap || reported->state == WORK_SUCCEEDED) {
        const char *warning = reported->state == WORK_SUCCEEDED ? reported->message : NULL;
        conditions_add(&status->conditions, type, CONDITION_TRUE, REASON_Bootstrapped, "Bootstrap succeeded.%s%s",
                       warning ? " " : "", warning ?: "");
        return STAGE_BOOTSTRAPPED;
    }
    if (silent_for_too_long(lifecycle, status, view))
        return fail(status, view, reason_name(REASON_AgentLost),
                    "The agent was disconnected for longer than the bootstrap time limit.");

    if (reported->state != WORK_PREPARING && reported->state != WORK_RUNNING) {
        await_start(lifecycle, &status->conditions, view);
        return STAGE_AWAITING_START;
    }
    if (view->machine == MACHINE_NAMES_SECRET)
        lifecycle->rights.secret_name = assignment->bootstrap->secret_name;
    conditions_add_named(&status->conditions, type, CONDITION_FALSE,
                         usable_reason(reported->reason, REASON_Bootstrapping), "%s",
                         reported->message ?: "Bootstrap is running on the host.");
    return STAGE_BOOTSTRAPPING;
}

static bool release_deletes_node(const Host *host) {
    const ReleaseOrder *order = host->spec.assignment->release;
    return order->cleanup != CLEANUP_NONE && !order->keep_node;
}

static void finish_release(Lifecycle *lifecycle, ConditionList *conditions, const HostView *view) {
    int64_t left = seconds_left(view, HOST_CONDITION_RELEASED, CONDITION_TRUE, NODE_DELETION_SECONDS);
    bool delete_node = release_deletes_node(view->host) && left > 0;
    conditions_add(conditions, HOST_CONDITION_RELEASED, CONDITION_TRUE, REASON_CleanedUp,
                   "The host has cleaned up, and is free once its Node is deleted, or after %d s.",
                   NODE_DELETION_SECONDS);
    if (delete_node) {
        lifecycle->node_to_delete = link_find_assigned_node(&view->link);
        lifecycle->look_again_after = SECONDS(left);
    }
    lifecycle->clear_assignment = !delete_node || view->node_visibility == NODES_VISIBLE;
    lifecycle->left_in_place = lifecycle->clear_assignment ? reported_assignment(view)->message : NULL;
}

static HostStage follow_release(Lifecycle *lifecycle, ConditionList *conditions, const HostView *view) {
    static const char type[] = HOST_CONDITION_RELEASED;
    const Host *host = view->host;
    const WorkResult *reported = reported_assignment(view);
    conditions_add_copy(conditions, host_current_condition(host, HOST_CONDITION_BOOTSTRAPPED));

    if (host->spec.assignment->release->cleanup == CLEANUP_GIVE_UP) {
        conditions_add(conditions, type, CONDITION_FALSE, REASON_GivenUp,
                       "The assignment is being dropped, and the host is not cleaned up.");
        lifecycle->clear_assignment = true;
        return STAGE_RELEASING;
    }
    lifecycle->will_delete_node = reported->state != WORK_RELEASED && release_deletes_node(host);
    if (reported->state == WORK_RELEASE_FAILED) {
        AUTO(free) char *text =
            describe_step(reported->message, reported->step, reported->exit_status, reported->output);
        conditions_add_named(conditions, type, CONDITION_FALSE, usable_reason(reported->reason, REASON_CleanupFailed),
                             "Cleanup failed, and is tried again (to give up: ferrulectl release --force -n %s %s). %s",
                             host->meta.namespace, host->meta.name, text);
        return STAGE_QUARANTINED;
    }
    if (reported->state == WORK_RELEASED)
        finish_release(lifecycle, conditions, view);
    else if (!conditions_is_true(conditions, HOST_CONDITION_CONNECTED))
        conditions_add(conditions, type, CONDITION_FALSE, REASON_AwaitingHost,
                       "The host %s. If it is gone for good, run: ferrulectl release --force -n %s %s",
                       reported->state == WORK_RELEASING && reason_parse(reported->reason) == REASON_Rebooting
                           ? "is rebooting, as part of its cleanup"
                           : "cleans up when its agent is back",
                       host->meta.namespace, host->meta.name);
    else
        conditions_add(conditions, type, CONDITION_FALSE, REASON_CleaningUp, "%s",
                       (reported->state == WORK_RELEASING ? reported->message : NULL) ?: "The host is cleaning up.");
    return STAGE_RELEASING;
}

static void add_machine_present(ConditionList *conditions, const HostView *view) {
    static const char type[] = HOST_CONDITION_MACHINE_PRESENT;
    const Host *host = view->host;
    const char *machine = host->spec.assignment->machine;
    if (view->machine == MACHINE_UNKNOWN)
        conditions_add_copy(conditions, host_current_condition(host, type));
    else if (view->machine == MACHINE_MISSING)
        conditions_add(conditions, type, CONDITION_FALSE, REASON_MachineMissing,
                       "No FerruleMachine %s holds this assignment, and the host is left as it is. To reset and free "
                       "it, run: ferrulectl release -n %s %s",
                       machine, host->meta.namespace, host->meta.name);
    else
        conditions_add(conditions, type, CONDITION_TRUE, REASON_MachinePresent,
                       "The FerruleMachine %s holds this assignment.", machine);
}

/* A Machine can be deleted within a moment of its failure, so the time lasts into the release. */
static bool has_log_to_send(const HostStatus *status, const HostView *view) {
    const Assignment *assignment = view->host->spec.assignment;
    WorkState state = reported_assignment(view)->state;
    const HostFailure *failure = status->last_failure;
    bool bootstrap_failed = failure && failure->log_secret_name && streq(failure->assignment_id, assignment->id);
    return state == WORK_RELEASE_FAILED || (bootstrap_failed && state != WORK_RELEASED);
}

Lifecycle lifecycle_decide(HostStatus *status, const HostView *view) {
    const Assignment *assignment = view->host->spec.assignment;
    Lifecycle lifecycle = {STAGE_FREE};
    if (assignment && assignment->release) {
        lifecycle.stage = follow_release(&lifecycle, &status->conditions, view);
    } else if (assignment) {
        lifecycle.stage = follow_bootstrap(&lifecycle, status, view);
        add_machine_present(&status->conditions, view);
    }
    lifecycle.rights.writes_log = assignment && has_log_to_send(status, view);
    return lifecycle;
}

void lifecycle_patch_spec(json_t *patch, const Lifecycle *lifecycle, const Host *host) {
    const Assignment *assignment = host->spec.assignment;
    if (lifecycle->clear_assignment) {
        json_put_at(patch, "spec.assignment", json_null());
        if (meta_annotation(&host->meta, ANNOTATION_NODE_LABELS))
            kube_object_set_annotation(patch, ANNOTATION_NODE_LABELS, NULL);
        return;
    }
    bool failed = lifecycle->stage == STAGE_FAILED;
    if ((!failed && lifecycle->stage != STAGE_BOOTSTRAPPED) || !assignment->bootstrap)
        return;
    /* In one write, so that an ended bootstrap can never be taken for a successful one. */
    json_put_at(patch, "spec.assignment.bootstrap", json_null());
    kube_object_set_annotation(patch, ANNOTATION_FAILED_BOOTSTRAP, failed ? assignment->id : NULL);
}
