#include "controller/runtime/execution.h"

#include "lib/base/log.h"
#include "lib/base/text.h"

struct PlanExecution {
    Manager *manager;
    const char *subject;
    Plan plan;
    size_t position;
    PlanFailures *failures;
    PlanExecutionEvent outcome;
    const Workload *workload; /* of the step under way */
    KubeCall *call;
    Timer starter;
    PlanExecutionListener listener;
    void *userdata;
};

/* Keeps the cluster's client alive while a step waits for it. */
static void hold_workload(PlanExecution *execution, const Workload *workload) {
    AUTO(free) char *user = xasprintf("step/%s", execution->subject);
    execution->workload = workloads_use(execution->manager->workloads, user, workload ? workload->namespace : NULL,
                                        workload ? workload->cluster : NULL);
}

static void offer_to_caches(const PlanExecution *execution, const PlanStep *step, const json_t *object) {
    if (!streq(json_text_at(object, "kind"), step->kind->name))
        return;
    if (execution->workload) {
        if (step->kind == &node_kind)
            kube_cache_offer(execution->workload->nodes, object);
        return;
    }
    /* By position, because a subscriber may start another cache. */
    for (size_t i = 0; i < execution->manager->caches.count; i++)
        if (kube_cache_kind(execution->manager->caches.items[i]) == step->kind)
            kube_cache_offer(execution->manager->caches.items[i], object);
}

/* Our own write is no reason to doubt what the later steps were decided from. */
static void carry_version_forward(PlanExecution *execution, const PlanStep *step, const json_t *object) {
    if (!step->seen_version)
        return;
    FOR_EACH(later, &execution->plan.steps)
        if (later > step && later->kind == step->kind && streq(later->name, step->name) &&
            streq(later->namespace, step->namespace) && streq(later->workload, step->workload) &&
            streq(later->seen_version, step->seen_version))
            string_set(&later->seen_version, json_text_at(object, "metadata.resourceVersion"));
}

static PlanExecutionEvent judge(const PlanStep *step, const KubeReply *reply) {
    if (step->type == STEP_CONFIRM && (!reply->problem || reply->status == 404)) {
        const char *version = reply->problem ? NULL : json_text_at(reply->body, "metadata.resourceVersion");
        return streq(version, step->seen_version) ? EXECUTION_SUCCEEDED : EXECUTION_OUTDATED;
    }
    if (step->accept_403 && reply->status == 403)
        return EXECUTION_SUCCEEDED;
    if (!reply->problem || ((step->verb == KUBE_DELETE || step->accept_404) && reply->status == 404))
        return EXECUTION_SUCCEEDED;
    bool changed_meanwhile = reply->status == 409 || reply->status == 404;
    return changed_meanwhile && step->verb != KUBE_CREATE ? EXECUTION_OUTDATED : EXECUTION_FAILED;
}

static void advance(void *userdata);

static void conclude_step(PlanExecution *execution, const KubeReply *reply) {
    const PlanStep *step = &execution->plan.steps.items[execution->position++];
    PlanExecutionEvent result = judge(step, reply);
    if (result == EXECUTION_FAILED)
        *LIST_APPEND(execution->failures) = (PlanFailure){
            step->kind, xstrdup(step->namespace), xstrdup(step->name), reply->status, xstrdup(reply->problem),
        };
    if (result > execution->outcome)
        execution->outcome = result;
    if (result != EXECUTION_SUCCEEDED)
        plan_skip_after(&execution->plan, step);
    advance(execution);
}

static void on_reply(const KubeReply *reply, void *userdata) {
    PlanExecution *execution = userdata;
    const PlanStep *step = &execution->plan.steps.items[execution->position];
    if (!reply->problem) {
        offer_to_caches(execution, step, reply->body);
        if (step->type == STEP_WRITE)
            carry_version_forward(execution, step, reply->body);
    }
    if (execution->workload) {
        hold_workload(execution, NULL);
        execution->listener(EXECUTION_BACK_FROM_WORKLOAD, execution->userdata);
    }
    conclude_step(execution, reply);
}

static KubeRequest request_of(const PlanStep *step) {
    if (step->seen_version && step->body)
        json_put_at(step->body, "metadata.resourceVersion", json_string(step->seen_version));
    return (KubeRequest){
        .verb = step->verb,
        .kind = step->kind,
        .namespace = step->namespace,
        .name = step->name,
        .subresource = step->subresource,
        .body = step->body,
        .accept_429 = step->accept_429,
        .struct_only = true,
    };
}

/* An Event is a courtesy: nothing waits for it, and a lost one is not sent again. */
static void record_event(const PlanExecution *execution, const PlanStep *step) {
    log_set_object(execution->subject);
    log_info("%s: %s", json_text_at(step->body, "reason"), json_text_at(step->body, "message"));
    log_set_object(NULL);
    KubeRequest request = request_of(step);
    kube_send(execution->manager->client, &request, NULL, NULL, NULL);
}

static void send_step(PlanExecution *execution, const PlanStep *step) {
    KubeClient *client = execution->manager->client;
    if (step->object_is_cut) {
        conclude_step(execution, &(KubeReply){.problem = "a field of it is past the limits of what Ferrule reads"});
        return;
    }
    if (step->workload) {
        const Workload *workload = workloads_find(execution->manager->workloads, step->workload);
        if (!workload || !workload->client) {
            conclude_step(execution, &(KubeReply){.problem = "there is no connection to the workload cluster"});
            return;
        }
        client = workload->client;
        hold_workload(execution, workload);
        execution->listener(EXECUTION_LEFT_FOR_WORKLOAD, execution->userdata);
    }
    KubeRequest request = request_of(step);
    kube_send(client, &request, &execution->call, on_reply, execution);
}

static void advance(void *userdata) {
    PlanExecution *execution = userdata;
    for (; execution->position < execution->plan.steps.count; execution->position++) {
        const PlanStep *step = &execution->plan.steps.items[execution->position];
        if (step->skipped)
            continue;
        if (step->type != STEP_EVENT) {
            send_step(execution, step);
            return;
        }
        record_event(execution, step);
    }
    execution->listener(execution->outcome, execution->userdata);
}

PlanExecution *plan_execution_new(Manager *manager, const char *subject, Plan *plan, PlanFailures *failures,
                                  PlanExecutionListener listener, void *userdata) {
    PlanExecution *execution = NEW(PlanExecution);
    *execution = (PlanExecution){
        .manager = manager,
        .subject = subject,
        .plan = *plan,
        .failures = failures,
        .outcome = EXECUTION_SUCCEEDED,
        .listener = listener,
        .userdata = userdata,
    };
    *plan = (Plan){0};
    timer_init(&execution->starter, manager->loop, advance, execution);
    timer_start(&execution->starter, 0);
    return execution;
}

void plan_execution_free(PlanExecution *execution) {
    kube_cancel(&execution->call);
    if (execution->workload)
        hold_workload(execution, NULL);
    timer_clear(&execution->starter);
    plan_clear(&execution->plan);
    free(execution);
}
