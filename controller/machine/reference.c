#include "controller/machine/reference.h"

#include "lib/base/text.h"

static bool wants_control(const Claimant *claimant) {
    return claimant->kind == &machine_kind;
}

static bool is_of_claimants_kind(const Claimant *claimant, const OwnerReference *owner) {
    return streq(owner->kind, claimant->kind->name) && text_after_prefix(owner->api_version, CAPI_PREFIX);
}

/* By name: a restore from a backup changes every UID. */
static bool is_claimant(const Claimant *claimant, const OwnerReference *owner) {
    return is_of_claimants_kind(claimant, owner) && streq(owner->name, claimant->meta->name);
}

/* What makes a Machine's objects from templates owns them only until the Machine does. */
static bool is_maker(const Claimant *claimant, const OwnerReference *owner) {
    const ContractRef *control_plane = claimant->cluster->spec.control_plane;
    return wants_control(claimant) &&
           (streq(owner->kind, "MachineSet") || (control_plane && streq(owner->kind, control_plane->kind)));
}

static bool is_owned(const Claimant *claimant, const ObjectMeta *object) {
    FOR_EACH(owner, &object->owners)
        if (streq(owner->uid, claimant->meta->uid) && (owner->controller || !wants_control(claimant)))
            return true;
    return false;
}

static json_t *owners_with(const Claimant *claimant, const ObjectMeta *object) {
    json_t *owners = json_array();
    FOR_EACH(owner, &object->owners)
        if (!is_claimant(claimant, owner) && !is_maker(claimant, owner))
            json_array_append_new(owners, schema_encode(&owner_reference_schema, owner));
    json_t *added = kube_owner_reference(claimant->kind, claimant->meta, wants_control(claimant));
    if (wants_control(claimant))
        json_object_set_new(added, "blockOwnerDeletion", json_true());
    json_array_append_new(owners, added);
    return owners;
}

json_t *claimant_patch(const Claimant *claimant, const ObjectMeta *object) {
    json_t *patch = json_object();
    if (!is_owned(claimant, object))
        json_put_at(patch, "metadata.ownerReferences", owners_with(claimant, object));
    if (!streq(meta_label(object, LABEL_CLUSTER_NAME), claimant->cluster->meta.name))
        kube_object_set_label(patch, LABEL_CLUSTER_NAME, claimant->cluster->meta.name);
    return patch;
}

void claimant_add_finalizer(json_t *patch, const ObjectMeta *meta, const char *finalizer) {
    /* clusterctl strips the finalizers of what it has moved, and they must stay off. */
    if (meta_is_deleting(meta) || meta_annotation(meta, ANNOTATION_DELETE_FOR_MOVE))
        return;
    json_auto_t *addition = kube_finalizer_patch(meta, finalizer, true);
    if (addition)
        json_object_update_recursive(patch, addition);
}

bool claimant_is_released(const ObjectMeta *meta, const char *finalizer) {
    return meta_is_deleting(meta) && !string_list_contains(&meta->finalizers, finalizer);
}

static const OwnerReference *find_rival(const Claimant *claimant, const ObjectMeta *object) {
    FOR_EACH(owner, &object->owners) {
        bool excludes = is_of_claimants_kind(claimant, owner) || (owner->controller && wants_control(claimant));
        if (excludes && !is_claimant(claimant, owner) && !is_maker(claimant, owner))
            return owner;
    }
    return NULL;
}

void reference_check_owner(Reference *reference, const Claimant *claimant, const PlanFailures *failures) {
    if (reference->state != REFERENCE_USABLE || is_owned(claimant, &reference->object->meta))
        return;
    const ObjectMeta *object = &reference->object->meta;
    const PlanFailure *failure = plan_failures_find(failures, reference->kind, object->namespace, object->name);
    reference->rival = find_rival(claimant, object);
    if (reference->rival) {
        reference->state = REFERENCE_FOREIGN;
    } else if (failure) {
        reference->state = REFERENCE_NOT_ADOPTED;
        reference->problem = failure->problem;
    }
}

void reference_plan_adoption(const Reference *reference, const Claimant *claimant, Plan *plan) {
    if (reference->state != REFERENCE_USABLE && reference->state != REFERENCE_NOT_ADOPTED)
        return;
    const ObjectMeta *object = &reference->object->meta;
    const PlanPart before = plan->part, adoption = plan_begin_part(plan);
    plan_needs(plan, before);
    plan_patch(plan, reference->kind, object, claimant_patch(claimant, object));
    /* Nothing rests on an object that is not adopted. */
    plan_begin_part(plan);
    plan_needs(plan, reference->state == REFERENCE_USABLE ? adoption : before);
}

const ProviderObject *reference_live_object(const Reference *reference) {
    bool live = reference->state == REFERENCE_USABLE && !meta_is_deleting(&reference->object->meta);
    return live ? reference->object : NULL;
}

static void mirror_readiness(const ProviderObject *object, ConditionList *list, const char *type, bool done,
                             const char *awaited) {
    const Condition *ready = conditions_find(&object->conditions, "Ready");
    if (ready) {
        Reason plain = ready->status == CONDITION_TRUE ? REASON_Ready : REASON_NotReady;
        conditions_add_named(list, type, ready->status, ready->reason ?: reason_name(plain), "%s",
                             ready->message ?: "");
    } else if (done) {
        conditions_add(list, type, CONDITION_TRUE, REASON_Ready, "%s", "");
    } else {
        conditions_add(list, type, CONDITION_FALSE, REASON_NotReady, "waiting for %s %s to %s", object->kind,
                       object->meta.name, awaited);
    }
}

void reference_add_condition(const Reference *reference, ConditionList *list, const char *type, bool done,
                             const char *awaited) {
    const char *field = reference->field, *kind = reference->ref->kind, *name = reference->ref->name;
    switch (reference->state) {
    case REFERENCE_UNSET:
    case REFERENCE_LOADING:
    case REFERENCE_KIND_UNKNOWN:
        conditions_add(list, type, CONDITION_UNKNOWN, REASON_KindUnknown,
                       "%s: there is no kind %s in the group %s; install its provider, or correct the reference", field,
                       kind, reference->ref->api_group);
        break;
    case REFERENCE_NO_CONTRACT:
        conditions_add(list, type, CONDITION_UNKNOWN, REASON_ContractLabelMissing,
                       "%s: the CRD %s does not say which version to use; label it " LABEL_CONTRACT "=VERSION", field,
                       reference->crd_name);
        break;
    case REFERENCE_UNREADABLE:
        conditions_add(
            list, type, CONDITION_UNKNOWN, REASON_KindUnreadable,
            "%s: %s cannot be listed (%s); it must be served as %s, and be granted by a ClusterRole with the "
            "label " CAPI_PREFIX "aggregate-to-manager=true",
            field, reference->crd_name, reference->problem, reference->kind->api_version);
        break;
    case REFERENCE_MISSING:
        if (done)
            conditions_add(list, type, CONDITION_FALSE, REASON_ObjectDeleted, "%s: %s %s has been deleted", field, kind,
                           name);
        else
            conditions_add(list, type, CONDITION_FALSE, REASON_ObjectDoesNotExist,
                           "%s: %s %s does not exist in this namespace; create it, or correct the reference", field,
                           kind, name);
        break;
    case REFERENCE_FOREIGN:
        conditions_add(list, type, CONDITION_FALSE, REASON_ObjectOwnedByAnother,
                       "%s: %s %s belongs to %s %s; name one that has no owner", field, kind, name,
                       reference->rival->kind, reference->rival->name);
        break;
    case REFERENCE_NOT_ADOPTED:
        conditions_add(list, type, CONDITION_FALSE, REASON_ObjectNotAdopted,
                       "%s: %s %s cannot be given its owner (%s); allow this controller to patch it", field, kind, name,
                       reference->problem);
        break;
    case REFERENCE_USABLE:
        mirror_readiness(reference->object, list, type, done, awaited);
        break;
    }
}

char *reference_plan_deletion(const Reference *reference, const char *namespace, const PlanFailures *failures,
                              Plan *plan) {
    const ContractRef *ref = reference->ref;
    switch (reference->state) {
    case REFERENCE_UNSET:
    case REFERENCE_KIND_UNKNOWN:
    case REFERENCE_FOREIGN:
        return NULL;
    case REFERENCE_MISSING:
        plan_confirm(plan, reference->kind, namespace, ref->name, NULL);
        return NULL;
    case REFERENCE_USABLE:
        break;
    default:
        return xasprintf("%s %s cannot be deleted until %s is usable; its condition says why it is not", ref->kind,
                         ref->name, reference->field);
    }
    if (!meta_is_deleting(&reference->object->meta))
        plan_delete(plan, reference->kind, &reference->object->meta);
    const PlanFailure *failure = plan_failures_find(failures, reference->kind, namespace, ref->name);
    return failure ? xasprintf("%s %s cannot be deleted: %s", ref->kind, ref->name, failure->problem)
                   : xasprintf("waiting for %s %s to go", ref->kind, ref->name);
}
