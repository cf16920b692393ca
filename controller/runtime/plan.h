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

typedef size_t PlanPart;

typedef struct PlanStep {
    PlanPart part;
    PlanStepType type;
    KubeVerb verb;
    const KubeKind *kind; /* must outlive the plan */
    char *namespace;
    char *name;
    const char *subresource; /* static */
    json_t *body;
    char *seen_version; /* the step holds only if the object is still at this version */
    char *workload;     /* NAMESPACE/CLUSTER; NULL for the controller's own cluster */
    bool accept_403;    /* a confirmation that is forbidden counts as given */
    bool accept_404;    /* the object may be gone */
    bool accept_429;
    bool object_is_cut; /* so the patch could drop entries that were never read, and is not sent */
    bool skipped;       /* set by plan_skip_after() */
} PlanStep;

typedef struct PlanDependency {
    PlanPart part;
    PlanPart needed;
} PlanDependency;

/* Steps are taken in order. A failure ends its own part and the parts that need it, and no other; the key is then
 * tried again, with backoff. Several steps may name one object, as the version that one returns is carried into the
 * next. */
typedef struct Plan {
    LIST_OF(PlanStep) steps;
    LIST_OF(PlanDependency) dependencies;
    PlanPart part;    /* the one that new steps join */
    Usec again_after; /* 0: only when something changes */
} Plan;

/* The steps that follow need none of those so far. */
PlanPart plan_begin_part(Plan *plan);
/* The present part is taken only if that earlier one, which may be empty, has succeeded. */
void plan_needs(Plan *plan, PlanPart needed);
/* For a step that has failed: marks the later ones that it ends. */
void plan_skip_after(Plan *plan, const PlanStep *failed);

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
/* The same, whatever finalizers a host has given it. */
void plan_forced_deletion(Plan *plan, const KubeKind *kind, const ObjectMeta *object);

/* Reads an object live. Its part goes on only if it is as `seen` (NULL: absent); if not, the cache was behind, and
 * the key is reconciled again. */
PlanStep *plan_confirm(Plan *plan, const KubeKind *kind, const char *namespace, const char *name,
                       const ObjectMeta *seen);

/* Sends the step, which may be NULL, to a workload cluster; a NULL `workload` is the controller's own. */
void plan_step_set_workload(PlanStep *step, const char *workload);

typedef enum EventType {
    EVENT_NORMAL,
    EVENT_WARNING,
} EventType;

/* Recorded and logged once the steps before it in its part have succeeded. */
#define plan_event(plan, kind, about, type, reason, ...) \
    plan_event_named(plan, kind, about, type, reason_name(reason), __VA_ARGS__)
/* The same, with a phase or a condition's reason as the Event's. */
void plan_event_named(Plan *plan, const KubeKind *kind, const ObjectMeta *about, EventType type, const char *reason,
                      const char *format, ...) PRINTF(6, 7);

/* The earliest of several calls counts. */
void plan_again_after(Plan *plan, Usec delay);

/* Moves what `later` holds to the end of `plan`. Each of its parts needs the present one. */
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
