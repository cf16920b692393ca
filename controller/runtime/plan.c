#include "controller/runtime/plan.h"

#include "lib/base/text.h"
#include "lib/kube/event.h"

PlanPart plan_begin_part(Plan *plan) {
    return ++plan->part;
}

void plan_needs(Plan *plan, PlanPart needed) {
    *LIST_APPEND(&plan->dependencies) = (PlanDependency){plan->part, needed};
}

void plan_skip_after(Plan *plan, const PlanStep *failed) {
    AUTO(free) bool *ended = xcalloc(plan->part + 1, sizeof *ended);
    ended[failed->part] = true;
    FOR_EACH(dependency, &plan->dependencies) /* they are in order, and point backwards */
        ended[dependency->part] |= ended[dependency->needed];
    FOR_EACH(step, &plan->steps)
        step->skipped |= step > failed && ended[step->part];
}

PlanStep *plan_write(Plan *plan, KubeVerb verb, const KubeKind *kind, const char *namespace, const char *name,
                     json_t *body) {
    PlanStep *step = LIST_APPEND(&plan->steps);
    *step = (PlanStep){.part = plan->part,
                       .verb = verb,
                       .kind = kind,
                       .namespace = xstrdup(namespace),
                       .name = xstrdup(name),
                       .body = body};
    return step;
}

PlanStep *plan_create(Plan *plan, const KubeKind *kind, json_t *object) {
    return plan_write(plan, KUBE_CREATE, kind, json_text_at(object, "metadata.namespace"),
                      json_text_at(object, "metadata.name"), object);
}

PlanStep *plan_patch(Plan *plan, const KubeKind *kind, const ObjectMeta *seen, json_t *patch) {
    if (json_object_size(patch) == 0) {
        json_decref(patch);
        return NULL;
    }
    PlanStep *step = plan_write(plan, KUBE_MERGE_PATCH, kind, seen->namespace, seen->name, patch);
    step->seen_version = xstrdup(seen->resource_version);
    step->object_is_cut = seen->is_cut;
    return step;
}

PlanStep *plan_patch_status(Plan *plan, const KubeKind *kind, const ObjectMeta *seen, const Schema *status_schema,
                            const void *before, const void *after) {
    if (schema_equal(status_schema, before, after))
        return NULL;
    json_auto_t *from = schema_encode(status_schema, before);
    json_auto_t *to = schema_encode(status_schema, after);
    json_t *difference = json_merge_patch_between(from, to);
    if (!difference)
        return NULL;
    /* All of the new status goes along, because a zero that we always write reads the same as one that is absent. */
    json_object_update_recursive(difference, to);
    PlanStep *step = plan_patch(plan, kind, seen, json_pack("{s:o}", "status", difference));
    step->subresource = "status";
    return step;
}

PlanStep *plan_delete(Plan *plan, const KubeKind *kind, const ObjectMeta *seen) {
    return plan_write(plan, KUBE_DELETE, kind, seen->namespace, seen->name,
                      json_pack("{s:{s:s*}}", "preconditions", "uid", seen->uid));
}

/* An object that is being deleted takes no new finalizer, so in this order nobody can hold on to it. */
void plan_forced_deletion(Plan *plan, const KubeKind *kind, const ObjectMeta *object) {
    plan_delete(plan, kind, object);
    json_t *patch = json_pack("{s:{s:n}}", "metadata", "finalizers");
    plan_write(plan, KUBE_MERGE_PATCH, kind, object->namespace, object->name, patch)->accept_404 = true;
}

PlanStep *plan_confirm(Plan *plan, const KubeKind *kind, const char *namespace, const char *name,
                       const ObjectMeta *seen) {
    PlanStep *step = plan_write(plan, KUBE_GET, kind, namespace, name, NULL);
    step->type = STEP_CONFIRM;
    step->seen_version = seen ? xstrdup(seen->resource_version) : NULL;
    return step;
}

void plan_step_set_workload(PlanStep *step, const char *workload) {
    if (step)
        string_set(&step->workload, workload);
}

void plan_event_named(Plan *plan, const KubeKind *kind, const ObjectMeta *about, EventType type, const char *reason,
                      const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    AUTO(free) char *message = xvasprintf(format, arguments);
    va_end(arguments);
    json_t *event = kube_event_new(kind, about, type == EVENT_WARNING, reason, message, "ferrule-controller");
    plan_create(plan, &event_kind, event)->type = STEP_EVENT;
}

void plan_again_after(Plan *plan, Usec delay) {
    if (plan->again_after == 0 || delay < plan->again_after)
        plan->again_after = delay ?: 1;
}

void plan_append(Plan *plan, Plan *later) {
    const PlanPart present = plan->part, first = present + 1;
    while (plan->part < first + later->part) {
        PlanPart part = plan_begin_part(plan) - first;
        plan_needs(plan, present);
        FOR_EACH(dependency, &later->dependencies)
            if (dependency->part == part)
                plan_needs(plan, first + dependency->needed);
    }
    FOR_EACH(step, &later->steps) {
        step->part += first;
        *LIST_APPEND(&plan->steps) = *step;
    }
    if (later->again_after > 0)
        plan_again_after(plan, later->again_after);
    free(later->dependencies.items);
    free(TAKE(*later).steps.items);
}

void plan_clear(Plan *plan) {
    FOR_EACH(step, &plan->steps) {
        free(step->namespace);
        free(step->name);
        free(step->seen_version);
        free(step->workload);
        json_decref(step->body);
    }
    free(plan->dependencies.items);
    free(TAKE(*plan).steps.items);
}

const PlanFailure *plan_failures_find(const PlanFailures *failures, const KubeKind *kind, const char *namespace,
                                      const char *name) {
    FOR_EACH(failure, failures)
        if (failure->kind == kind && streq(failure->namespace, namespace) && streq(failure->name, name))
            return failure;
    return NULL;
}

void plan_failures_clear(PlanFailures *failures) {
    FOR_EACH(failure, failures) {
        free(failure->namespace);
        free(failure->name);
        free(failure->problem);
    }
    free(TAKE(*failures).items);
}
