/* What a reconciler wants done: a short list of writes, and when to look again. Making a plan does no I/O, so the
 * deciding functions are tested by reading theirs. Every function here takes over the JSON that it is given. */
#pragma once

#include "lib/api/reason.h"
#include "lib/kube/client.h"

typedef enum PlanStepType {
    STEP_WRITE,
    STEP_CONFIRM,
    STEP_EVENT,
} PlanStepType;

typedef struct PlanStep {
    PlanStepType type;
    KubeVerb verb;
    const KubeKind *kind; /* must outlive the plan */
    char *namespace;
    char *name;
    const char *subresource; /* static */
    json_t *body;
    char *seen_version; /* the step holds only if the object is still at this version */
    char *workload;     /* NAMESPACE/CLUSTER; NULL for the controller's own cluster */
    bool optional;      /* if it fails, the later steps are still taken */
    bool accept_404;    /* the object may be gone */
    bool accept_429;
} PlanStep;

/* Steps are taken in order, and the first failure ends the plan: the key is then tried again, with backoff. Several
 * steps may name one object, as the version that one returns is carried into the next. */
typedef struct Plan {
    LIST_OF(PlanStep) steps;
    Usec again_after; /* 0: only when something changes */
} Plan;

/* Each returns its step, which can be adjusted until the next is added. The patches return NULL, and add nothing, if
 * `patch` is NULL or empty. All that take `seen` fail if the object has changed since. */
PlanStep *plan_write(Plan *plan, KubeVerb verb, const KubeKind *kind, const char *namespace, const char *name,
                     json_t *body);
PlanStep *plan_create(Plan *plan, const KubeKind *kind, json_t *object);
PlanStep *plan_patch(Plan *plan, const KubeKind *kind, const ObjectMeta *seen, json_t *patch);
/* Patches `status` by the difference between two structs, if there is one. */
PlanStep *plan_patch_status(Plan *plan, const KubeKind *kind, const ObjectMeta *seen, const Schema *status_schema,
                            const void *before, const void *after);
/* On condition of the UID alone. An object that is gone already counts as deleted. */
PlanStep *plan_delete(Plan *plan, const KubeKind *kind, const ObjectMeta *seen);

/* Reads an object live. The plan goes on only if it is as `seen` (NULL: absent); if not, the cache was behind, and
 * the key is reconciled again. */
PlanStep *plan_confirm(Plan *plan, const KubeKind *kind, const char *namespace, const char *name,
                       const ObjectMeta *seen);

/* Sends the step, which may be NULL, to a workload cluster; a NULL `workload` is the controller's own. */
void plan_step_set_workload(PlanStep *step, const char *workload);

typedef enum EventType {
    EVENT_NORMAL,
    EVENT_WARNING,
} EventType;

/* Recorded and logged once the steps before it have succeeded. */
#define plan_event(plan, kind, about, type, reason, ...) \
    plan_event_named(plan, kind, about, type, reason_name(reason), __VA_ARGS__)
/* The same, with a phase or a condition's reason as the Event's. */
void plan_event_named(Plan *plan, const KubeKind *kind, const ObjectMeta *about, EventType type, const char *reason,
                      const char *format, ...) PRINTF(6, 7);

/* The earliest of several calls counts. */
void plan_again_after(Plan *plan, Usec delay);

/* Moves what `later` holds to the end of `plan`. */
void plan_append(Plan *plan, Plan *later);

void plan_clear(Plan *plan);
DEFINE_AUTO_CLEAR(Plan, plan_clear)

typedef struct PlanFailure {
    const KubeKind *kind;
    char *namespace;
    char *name;
    int status; /* HTTP, or 0 */
    char *problem;
} PlanFailure;
typedef LIST_OF(PlanFailure) PlanFailures;

/* The failure of a step about that object, or NULL. */
const PlanFailure *plan_failures_find(const PlanFailures *failures, const KubeKind *kind, const char *namespace,
                                      const char *name);
void plan_failures_clear(PlanFailures *failures);
DEFINE_AUTO_CLEAR(PlanFailures, plan_failures_clear)
