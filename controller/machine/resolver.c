#include "controller/machine/resolver.h"

#include "lib/api/core.h"
#include "lib/base/text.h"

static char *index_by_group_and_kind(const void *object) {
    const NamedCrd *crd = object;
    return crd->kind ? kube_key(crd->group, crd->kind) : NULL;
}

static const ObjectMeta *find_crd(Manager *manager, const ContractRef *ref) {
    AUTO(free) char *key = ref->kind ? kube_key(ref->api_group, ref->kind) : NULL;
    const KubeObjects *found = kube_cache_find(manager_cache(manager, &named_crd_kind), index_by_group_and_kind, key);
    return found->count > 0 ? found->items[0] : NULL;
}

static KubeCache *watch_kind(Resolver *resolver, const KubeKind *wanted) {
    FOR_EACH(cache, &resolver->watched) {
        const KubeKind *kind = kube_cache_kind(*cache);
        if (streq(kind->name, wanted->name) && streq(kind->api_version, wanted->api_version) &&
            kind->schema == wanted->schema)
            return *cache;
    }
    KubeCache *cache = manager_cache(resolver->manager, manager_copy_kind(resolver->manager, wanted));
    kube_cache_subscribe(cache, resolver->changed, resolver->userdata);
    *LIST_APPEND(&resolver->watched) = cache;
    return cache;
}

static ReferenceState follow(Resolver *resolver, const char *namespace, Reference *reference) {
    const ObjectMeta *crd = find_crd(resolver->manager, reference->ref);
    if (!crd)
        return REFERENCE_KIND_UNKNOWN;
    reference->crd_name = crd->name;

    AUTO(contract_kind_clear) ContractKind wanted = {0};
    if (!contract_kind_from_crd(crd, reference->ref, &wanted))
        return REFERENCE_NO_CONTRACT;

    const KubeCache *cache = watch_kind(resolver, &wanted.kind);
    reference->kind = kube_cache_kind(cache);
    reference->problem = kube_cache_state(cache)->problem;
    if (!kube_cache_state(cache)->synced)
        return reference->problem ? REFERENCE_UNREADABLE : REFERENCE_LOADING;

    reference->object = kube_cache_get(cache, namespace, reference->ref->name);
    return reference->object ? REFERENCE_USABLE : REFERENCE_MISSING;
}

Reference resolver_find(Resolver *resolver, const char *namespace, const char *field, const ContractRef *ref) {
    Reference reference = {field, ref};
    if (ref)
        reference.state = follow(resolver, namespace, &reference);
    return reference;
}

void resolver_clear(Resolver *resolver) {
    free(TAKE(resolver->watched).items);
}
