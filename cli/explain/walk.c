#include "cli/explain/walk.h"

#include "cli/explain/remedy.h"
#include "lib/base/text.h"

#define MAX_PHASE_BYTES 63

/* Each ends with NULL. */
typedef const Checkpoint *const Chain[];

/* clang-format off */
static Chain first_chain = {&controller_checkpoint, NULL};
static Chain any_host = {
    &host_operation_checkpoint, &maintenance_checkpoint, &duplicate_checkpoint, &redirect_checkpoint, NULL};
static Chain free_host = {
    &enrollment_checkpoint, &heartbeat_checkpoint, &checks_checkpoint, &profiles_checkpoint, &assignment_checkpoint,
    &node_checkpoint, &drain_checkpoint, NULL};
static Chain assigned_host = {
    &enrollment_checkpoint, &heartbeat_checkpoint, &checks_checkpoint, &profiles_checkpoint, &assignment_checkpoint,
    &bootstrap_checkpoint, &update_checkpoint, &node_checkpoint, &drain_checkpoint, NULL};
static Chain draining_host = {
    &enrollment_checkpoint, &heartbeat_checkpoint, &deletion_checkpoint, &release_checkpoint, NULL};
static Chain released_host = {&enrollment_checkpoint, &release_checkpoint, NULL};

static Chain operation_chain = {&operation_checkpoint, &progress_checkpoint, NULL};

static Chain cluster_chain = {&cluster_checkpoint, NULL};
static Chain rollout_chain = {&rollout_checkpoint, NULL};
static Chain deleted_cluster = {&deletion_checkpoint, NULL};
static Chain live_machine = {
    &machine_checkpoint, &bootstrap_data_checkpoint, &host_choice_checkpoint, &maintenance_checkpoint,
    &enrollment_checkpoint, &heartbeat_checkpoint, &checks_checkpoint, &bootstrap_checkpoint, &node_checkpoint,
    &provider_id_checkpoint, &node_ref_checkpoint, &update_checkpoint, &readiness_checkpoint, NULL};
static Chain deleted_machine = {&machine_checkpoint, &deletion_checkpoint, &release_checkpoint, NULL};
/* clang-format on */

static Finding *add_finding(Explanation *explanation, const char *name) {
    Finding *finding = LIST_APPEND(&explanation->findings);
    *finding = (Finding){.name = xstrdup(name), .state = FINDING_NOT_REACHED};
    return finding;
}

static void follow(Explanation *explanation, Chain chain, const Related *related) {
    for (const Checkpoint *const *kind = chain; *kind; kind++) {
        if ((*kind)->applies && !(*kind)->applies(related))
            continue;
        bool is_reached = !explanation_obstacle(explanation);
        Finding *finding = add_finding(explanation, (*kind)->name);
        if (is_reached) {
            (*kind)->judge(finding, related);
            remedy_suggest(finding, *kind, related);
        }
    }
}

static void name_objects(Explanation *explanation, const Related *related) {
    string_set(&explanation->cluster, related->cluster_name);
    string_set(&explanation->machine, related->machine ? related->machine->meta.name : NULL);
    string_set(&explanation->host, related->host ? related->host->meta.name : NULL);
}

static bool machine_is_going(const Related *related) {
    return (related->machine && meta_is_deleting(&related->machine->meta)) ||
           (related->ferrule_machine && meta_is_deleting(&related->ferrule_machine->meta));
}

static void walk_host(Explanation *explanation, const Related *related) {
    const Assignment *assignment = related->host->spec.assignment;
    follow(explanation, any_host, related);
    if (!assignment)
        follow(explanation, free_host, related);
    else if (assignment->release)
        follow(explanation, released_host, related);
    else
        follow(explanation, related->machine && machine_is_going(related) ? draining_host : assigned_host, related);
}

static void walk_machine(Explanation *explanation, const Related *related) {
    follow(explanation, machine_is_going(related) ? deleted_machine : live_machine, related);
}

static Related related_to_member(const Related *cluster, const Machine *machine) {
    return related_to(cluster->facts, &(Subject){SUBJECT_MACHINE, cluster->namespace, machine->meta.name});
}

/* Workers wait for the control plane, so that comes first; and what is broken comes before what only waits. */
static int urgency(const Machine *machine, const Finding *obstacle) {
    return 1 + 2 * machine_is_control_plane(machine) + (obstacle->state == FINDING_BROKEN);
}

/* Lists the stuck machines of the cluster or MachineDeployment, and returns the most urgent one, or NULL. */
static const Machine *survey_machines(Explanation *explanation, const Related *related, size_t *ret_count) {
    const Machine *most_urgent = NULL;
    int highest = 0;
    FOR_EACH(machine, &related->facts->machines) {
        if (!streq(machine->spec.cluster_name, related->cluster_name) || !machine_ferrule_name(machine) ||
            (related->deployment && !streq(machine_deployment_name(machine), related->deployment->meta.name)))
            continue;
        ++*ret_count;
        const Related member = related_to_member(related, machine);
        AUTO(explanation_clear) Explanation own = {0};
        walk_machine(&own, &member);
        const Finding *obstacle = explanation_obstacle(&own);
        if (!obstacle)
            continue;
        *LIST_APPEND(&explanation->stuck_machines) =
            (StuckMachine){xstrdup(machine->meta.name), xstrdup(obstacle->name), xstrdup(obstacle->reason)};
        if (urgency(machine, obstacle) > highest) {
            highest = urgency(machine, obstacle);
            most_urgent = machine;
        }
    }
    return most_urgent;
}

static void walk_members(Explanation *explanation, const Related *related) {
    bool is_reached = !explanation_obstacle(explanation);
    Finding *finding = add_finding(explanation, "machines");
    if (!is_reached)
        return;

    size_t count = 0;
    const Machine *stuck = survey_machines(explanation, related, &count);
    if (stuck) {
        finding_set(finding, FINDING_WARNING, REASON_MachinesStuck,
                    "%zu of %zu are not ready. The steps below are those of %s.", explanation->stuck_machines.count,
                    count, stuck->meta.name);
        const Related member = related_to_member(related, stuck);
        name_objects(explanation, &member);
        walk_machine(explanation, &member);
        return;
    }
    if (count > 0)
        finding_set(finding, FINDING_OK, REASON_NONE, "%zu of %zu are ready.", count, count);
    else
        finding_set(finding, FINDING_SKIPPED, REASON_NONE, "It has no Machine that names a FerruleMachine.");
    if (related->deployment)
        follow(explanation, rollout_chain, related);
    else if (meta_is_deleting(&related->cluster->meta))
        follow(explanation, deleted_cluster, related);
}

/* NULL if the subject is absent. */
static const char *phase_of(const Related *related, SubjectType type) {
    if (type == SUBJECT_HOST)
        return related->host ? host_phase_names[related->host->status.phase] : NULL;
    if (type == SUBJECT_OPERATION)
        return related->operation ? operation_phase_names[related->operation->status.phase] : NULL;
    if (type == SUBJECT_DEPLOYMENT)
        return related->deployment ? related->deployment->phase ?: "" : NULL;
    if (type == SUBJECT_CLUSTER)
        return related->cluster ? cluster_phase_names[related->cluster->status.phase] : NULL;
    if (related->machine)
        return machine_phase_names[related->machine->status.phase];
    return related->ferrule_machine ? "" : NULL;
}

int explain_walk(const Facts *facts, const Subject *subject, Explanation *ret, Error *error) {
    const Related related = related_to(facts, subject);
    const char *type = subject_type_names[subject->type];
    const char *phase = phase_of(&related, subject->type);
    if (!phase)
        return error_set(error, ENOENT, "there is no %s %s in the namespace %s", type, subject->name,
                         subject->namespace);

    ret->subject = xasprintf("%s/%s", type, subject->name);
    ret->namespace = xstrdup(subject->namespace);
    ret->phase = text_is_empty(phase) ? NULL : text_clean_line(phase, MAX_PHASE_BYTES);
    name_objects(ret, &related);

    follow(ret, first_chain, &related);
    if (subject->type == SUBJECT_HOST) {
        walk_host(ret, &related);
    } else if (subject->type == SUBJECT_OPERATION) {
        follow(ret, operation_chain, &related);
    } else {
        follow(ret, cluster_chain, &related);
        (subject->type == SUBJECT_MACHINE ? walk_machine : walk_members)(ret, &related);
    }
    const Finding *obstacle = explanation_obstacle(ret);
    ret->state = obstacle ? obstacle->state : FINDING_OK;
    ret->stopped_at = obstacle ? xstrdup(obstacle->name) : NULL;
    return 0;
}
