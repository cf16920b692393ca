/* What a Machine's or Cluster's reference to a provider's object leads to, and the decisions that are the same for
 * every such reference: owning the object, describing it in a condition, and deleting it. */
#pragma once

#include "controller/machine/contract.h"
#include "controller/runtime/reconciler.h"

typedef enum ReferenceState {
    REFERENCE_UNSET,
    REFERENCE_LOADING, /* its kind is being listed for the first time */
    REFERENCE_KIND_UNKNOWN,
    REFERENCE_NO_CONTRACT,
    REFERENCE_UNREADABLE,
    REFERENCE_MISSING,
    REFERENCE_FOREIGN,     /* it has another owner */
    REFERENCE_NOT_ADOPTED, /* the write that would make it ours has failed */
    REFERENCE_USABLE,
} ReferenceState;

/* Everything is borrowed. */
typedef struct Reference {
    const char *field; /* "spec.infrastructureRef" */
    const ContractRef *ref;
    ReferenceState state;
    const char *crd_name;         /* from REFERENCE_NO_CONTRACT on */
    const KubeKind *kind;         /* from REFERENCE_UNREADABLE on */
    const ProviderObject *object; /* from REFERENCE_FOREIGN on */
    const char *problem;          /* if it is unreadable or not adopted */
    const OwnerReference *rival;  /* if it is foreign */
} Reference;

/* Who wants an object. A Machine becomes its controller, and a Cluster a plain owner. */
typedef struct Claimant {
    const KubeKind *kind;
    const ObjectMeta *meta;
    const Cluster *cluster;
} Claimant;

/* The merge patch that gives an object the claimant as its owner, and the cluster's name as a label. It may be empty.
 */
json_t *claimant_patch(const Claimant *claimant, const ObjectMeta *object);
/* Adds a finalizer to a claimant's own merge patch, unless it has it or is on its way out. */
void claimant_add_finalizer(json_t *patch, const ObjectMeta *meta, const char *finalizer);
/* Whether it is being deleted and lacks the finalizer, so that only others still hold it. */
bool claimant_is_released(const ObjectMeta *meta, const char *finalizer);

/* Turns a usable reference into a foreign or not adopted one, if that is what it is. */
void reference_check_owner(Reference *reference, const Claimant *claimant, const PlanFailures *failures);
/* Must come before any write that rests on the object: of two claimants, only one gets past it. */
void reference_plan_adoption(const Reference *reference, const Claimant *claimant, Plan *plan);

/* The object if it is usable and not on its way out; else NULL. */
const ProviderObject *reference_live_object(const Reference *reference);

/* Says what is wrong with the reference, or mirrors the object's Ready. `done` is what the claimant's
 * status.initialization says, and `awaited` what the object has yet to do otherwise. */
void reference_add_condition(const Reference *reference, ConditionList *list, const char *type, bool done,
                             const char *awaited);

/* Returns what the deletion waits for (allocated), or NULL if the steps that follow in the plan may be taken. */
char *reference_plan_deletion(const Reference *reference, const char *namespace, const PlanFailures *failures,
                              Plan *plan);
