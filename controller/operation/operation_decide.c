#include "controller/operation/operation_decide.h"

#include <sys/param.h>

#include "lib/base/text.h"

#define MAX_NAMED 5
#define SHORTEST_WRITE_INTERVAL MILLISECONDS(100)
#define WRITE_INTERVAL_PER_HOST MILLISECONDS(1) /* as each write is as large as the list of hosts */

static StringList missing_hosts(const OperationView *view) {
    StringList missing = {0};
    FOR_EACH(name, &view->operation->spec.host_names)
        if (missing.count < MAX_NAMED && !kube_cache_get(view->caches->hosts, view->pass->namespace, *name))
            string_list_add(&missing, *name);
    return missing;
}

static void plan_status(Plan *plan, const OperationView *view, OperationStatus *status) {
    const Operation *operation = view->operation;
    status->kind = xstrdup(view->kind->work);
    status->observed_generation = operation->meta.generation;
    conditions_stamp(&status->conditions, &operation->status.conditions, operation->meta.generation, view->pass->now);
    plan_patch_status(plan, &operation_kind, &operation->meta, &operation_status_schema, &operation->status, status);
    if (status->phase != operation->status.phase && status->phase != OPERATION_PENDING)
        plan_event_named(plan, &operation_kind, &operation->meta,
                         status->phase == OPERATION_FAILED ? EVENT_WARNING : EVENT_NORMAL,
                         operation_phase_names[status->phase], "%s", status->conditions.items->message);
}

void operation_choose_hosts(Plan *plan, const OperationView *view) {
    const Operation *operation = view->operation;
    const char *namespace = view->pass->namespace;
    AUTO(string_list_clear) StringList missing = missing_hosts(view), chosen = {0};
    FOR_EACH(name, &missing)
        plan_confirm(plan, &host_kind, namespace, *name, NULL);
    if (missing.count == 0)
        FOR_EACH(name, &operation->spec.host_names)
            string_list_add(&chosen, *name);
    if (operation->spec.host_selector) {
        FOR_EACH(item, kube_cache_find(view->caches->hosts, kube_index_by_namespace, namespace)) {
            const Host *host = *item;
            if (host->spec.user && manager_handles(view->caches->manager, &host->meta) &&
                label_selector_matches(operation->spec.host_selector, &host->meta.labels))
                string_list_add(&chosen, host->meta.name);
        }
        string_list_sort(&chosen);
    }
    plan_patch(plan, &operation_kind, &operation->meta, ledger_first_patch(operation, &chosen));

    const PlanFailure *failure =
        plan_failures_find(view->pass->failures, &operation_kind, namespace, operation->meta.name);
    if (!failure)
        return;
    AUTO(operation_status_clear) OperationStatus status = {OPERATION_PENDING};
    conditions_add(&status.conditions, OPERATION_CONDITION_SUCCEEDED, CONDITION_UNKNOWN, REASON_RequestFailed,
                   "The list of its %zu hosts cannot be written: %s", chosen.count, failure->problem);
    plan_begin_part(plan);
    plan_status(plan, view, &status);
}

static bool has_turn(const OperationView *view, const LedgerEntry *entry) {
    const Host *host = kube_cache_get(view->caches->hosts, view->pass->namespace, entry->host);
    return host && streq(turn_operation(host, view->kind->slot), view->operation->meta.name);
}

static OperationPhase phase_of_host(const OperationView *view, const LedgerEntry *entry) {
    if (entry->result != RESULT_OPEN)
        return entry->result == RESULT_FAILED ? OPERATION_FAILED : OPERATION_SUCCEEDED;
    return has_turn(view, entry) ? OPERATION_RUNNING : OPERATION_PENDING;
}

static OperationHost describe_host(const OperationView *view, const LedgerEntry *entry, OperationPhase phase) {
    static const Reason usual_reasons[] = {
        [OPERATION_PENDING] = REASON_Queued,
        [OPERATION_RUNNING] = REASON_AwaitingAgent,
        [OPERATION_SUCCEEDED] = REASON_Succeeded,
        [OPERATION_FAILED] = REASON_HostsFailed,
    };
    bool has_logs = view->operation->spec.logs && phase == OPERATION_SUCCEEDED;
    return (OperationHost){
        xstrdup(entry->host),
        phase,
        xstrdup(entry->reason ?: reason_name(usual_reasons[phase])),
        text_is_empty(entry->message) ? NULL : xstrdup(entry->message),
        has_logs ? operation_logs_secret(view->ledger->id, entry->host) : NULL,
    };
}

enum {
    RANK_RUNNING,
    RANK_FAILED,
    RANK_HINDERED,
    RANK_OTHER,
    RANK_COUNT
};

static void list_hosts(OperationStatus *status, const OperationView *view) {
    LIST_OF(const LedgerEntry *) ranks[RANK_COUNT] = {0};
    FOR_EACH(entry, &view->ledger->entries) {
        OperationPhase phase = phase_of_host(view, entry);
        int rank = phase == OPERATION_RUNNING                    ? RANK_RUNNING
                   : phase == OPERATION_FAILED                   ? RANK_FAILED
                   : phase == OPERATION_PENDING && entry->reason ? RANK_HINDERED
                                                                 : RANK_OTHER;
        *LIST_APPEND(&ranks[rank]) = entry;
    }
    FOR_EACH_IN_ARRAY(rank, ranks) {
        FOR_EACH(entry, rank)
            if (status->hosts.count < OPERATION_MAX_LISTED_HOSTS)
                *LIST_APPEND(&status->hosts) = describe_host(view, *entry, phase_of_host(view, *entry));
        free(rank->items);
    }
}

static void explain_no_hosts(OperationStatus *status, const OperationView *view) {
    const LabelSelector *selector = view->operation->spec.host_selector;
    AUTO(string_list_clear) StringList missing = missing_hosts(view);
    AUTO(free) char *wanted = selector ? label_selector_format(selector) : string_list_join(&missing, ", ");
    conditions_add(&status->conditions, OPERATION_CONDITION_SUCCEEDED, CONDITION_FALSE,
                   selector ? REASON_NoHostsSelected : REASON_HostNotFound, "Nothing has run, since %s \"%s\".",
                   selector ? "no approved host matched the selector" : "there was no FerruleHost", wanted);
}

static void add_condition(OperationStatus *status, const OperationView *view) {
    static const char type[] = OPERATION_CONDITION_SUCCEEDED;
    ConditionList *conditions = &status->conditions;
    const OperationHost *first = status->hosts.items;
    size_t left = (size_t)(status->total - status->succeeded - status->failed);
    FOR_EACH(host, &status->hosts)
        if (status->phase != OPERATION_FAILED && first->phase == OPERATION_FAILED && host->phase == OPERATION_PENDING)
            first = host;
    if (!first)
        explain_no_hosts(status, view);
    else if (status->phase == OPERATION_SUCCEEDED)
        conditions_add(conditions, type, CONDITION_TRUE, REASON_Succeeded, "All hosts are done.");
    else if (status->phase == OPERATION_FAILED)
        conditions_add(conditions, type, CONDITION_FALSE, REASON_HostsFailed,
                       "%zu of %zu hosts failed, with %zu not started. %s (%s): %s", view->ledger->failed,
                       view->ledger->entries.count, left, first->name, first->reason,
                       first->message ?: "The details are not known here.");
    else if (status->phase == OPERATION_SUSPENDED)
        conditions_add(conditions, type, CONDITION_UNKNOWN, REASON_Suspended,
                       "No further host is started. Hosts left: %zu.", left);
    else
        conditions_add_named(conditions, type, CONDITION_UNKNOWN, first->reason, "%s: %s", first->name,
                             first->message ?: "It is starting.");
}

static OperationPhase choose_phase(const OperationView *view, size_t turns) {
    const Ledger *ledger = view->ledger;
    const Operation *operation = view->operation;
    size_t ended = ledger->succeeded + ledger->failed;
    if (turns > 0)
        return OPERATION_RUNNING;
    if (ended == ledger->entries.count || (int64_t)ledger->failed > operation->spec.max_failures)
        return ledger->failed > 0 || ended == 0 ? OPERATION_FAILED : OPERATION_SUCCEEDED;
    if (operation->spec.suspend)
        return OPERATION_SUSPENDED;
    return ended > 0 ? OPERATION_RUNNING : OPERATION_PENDING;
}

void operation_decide(Plan *plan, const OperationView *view) {
    Ledger *ledger = view->ledger;
    const Operation *operation = view->operation;
    OperationPhase phase = choose_phase(view, view->turns.count + admission_plan(plan, view));

    Usec due = ledger->written_at + MAX(SHORTEST_WRITE_INTERVAL, WRITE_INTERVAL_PER_HOST * ledger->entries.count);
    if (view->pass->monotonic < due && phase == operation->status.phase && ledger->unstored_failures == 0) {
        plan_again_after(plan, due - view->pass->monotonic);
        return;
    }
    AUTO(operation_status_clear) OperationStatus status = {
        .phase = phase,
        .total = (int64_t)ledger->entries.count,
        .succeeded = (int64_t)ledger->succeeded,
        .failed = (int64_t)ledger->failed,
    };
    list_hosts(&status, view);
    add_condition(&status, view);
    size_t steps = plan->steps.count;
    plan_begin_part(plan);
    plan_patch(plan, &operation_kind, &operation->meta, ledger_patch(ledger, operation));
    plan_status(plan, view, &status);
    if (plan->steps.count > steps)
        ledger->written_at = view->pass->monotonic;
}
