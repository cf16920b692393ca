#include "controller/upgrade/decide.h"

#include <inttypes.h>

#include "lib/api/kubernetes_version.h"
#include "lib/base/encoding.h"
#include "lib/base/text.h"

#define ANNOTATION_PENDING_HOOKS "runtime.cluster.x-k8s.io/pending-hooks"
#define ANNOTATION_CERTIFICATES_EXPIRY "machine.cluster.x-k8s.io/certificates-expiry"

int64_t upgrade_try(const FerruleMachine *machine) {
    int64_t number;
    bool is_set = text_parse_int(meta_annotation(&machine->meta, ANNOTATION_UPGRADE_TRY), 10, &number);
    return is_set && number > 1 && number < INT32_MAX ? number : 1;
}

char *upgrade_operation_name(const UpgradeView *view, int64_t attempt) {
    AUTO(free) char *what =
        xasprintf("%s %s", ferrule_machine_recorded_id(view->ferrule_machine) ?: "", view->machine->spec.version ?: "");
    AUTO(free) char *digest = sha256_hex(what, strlen(what));
    /* A name that is cut after a dot would not be valid. */
    return text_replace(xasprintf("upgrade-%.36s-%.8s-%" PRId64, view->machine->meta.name, digest, attempt), '.', '-');
}

bool upgrade_is_pending(const Machine *machine) {
    AUTO(string_list_clear) StringList hooks =
        string_list_split(meta_annotation(&machine->meta, ANNOTATION_PENDING_HOOKS) ?: "", ",");
    return string_list_contains(&hooks, "UpdateMachine") && !meta_is_deleting(&machine->meta);
}

static const char *kubelet_version(const Machine *machine) {
    return machine->status.node_info ? machine->status.node_info->kubelet_version : NULL;
}

static bool needs_upgrade(const Machine *machine) {
    return kubernetes_version_differs(kubelet_version(machine), machine->spec.version);
}

static bool is_present_try(const UpgradeView *view) {
    AUTO(free) char *name = upgrade_operation_name(view, upgrade_try(view->ferrule_machine));
    return view->operation && streq(view->operation->meta.name, name);
}

/* An operation that is deleted or has failed may have replaced the kubelet, and not have seen the Node come back. */
static bool is_unfinished(const UpgradeView *view) {
    AUTO(free) char *name = upgrade_operation_name(view, upgrade_try(view->ferrule_machine));
    return needs_upgrade(view->machine) || meta_annotation(&view->ferrule_machine->meta, ANNOTATION_UPGRADE_TRY) ||
           (view->host && streq(meta_annotation(&view->host->meta, ANNOTATION_OPERATION), name));
}

static bool awaits_config(const UpgradeView *view) {
    const ContractRef *ref = view->machine->spec.bootstrap_config;
    return ref && contract_ref_is_of_kind(ref, &kubeadm_config_kind) && !view->config;
}

static char *describe_operation(const Operation *operation) {
    const OperationHost *host = operation->status.hosts.count > 0 ? &operation->status.hosts.items[0] : NULL;
    const char *news = host ? host->message ?: host->reason : NULL;
    if (operation->status.phase == OPERATION_SUCCEEDED)
        return NULL;
    if (operation->status.phase != OPERATION_FAILED)
        return xasprintf("operation/%s: %s", operation->meta.name, news ?: "It has not started yet.");
    return xasprintf("operation/%s " UPGRADE_HAS_FAILED ": %s\nTo try again: kubectl delete -n %s ferruleoperation %s",
                     operation->meta.name, news ?: "see its status", operation->meta.namespace, operation->meta.name);
}

char *upgrade_describe_wait(const UpgradeView *view) {
    if (!view->ferrule_machine)
        return xstrdup("Ferrule does not see its FerruleMachine.");
    if (view->operation)
        return describe_operation(view->operation);
    if (text_is_empty(kubelet_version(view->machine)))
        return xstrdup("The version of its kubelet is not known yet.");
    if (!is_unfinished(view))
        return NULL;
    if (!view->host)
        return xstrdup("It holds no host: replace the Machine.");
    if (awaits_config(view))
        return xstrdup("Ferrule cannot read its KubeadmConfig.");
    return xasprintf("The upgrade of host %s is being ordered. If this lasts, see the log of ferrule-controller.",
                     view->host->meta.name);
}

static json_t *encode_order(const UpgradeView *view) {
    const KubeadmConfig *config = view->config ?: &(KubeadmConfig){0};
    bool has_join = config->join.patches_directory || config->join.ignored_preflight_errors.count > 0;
    const KubeadmRun *run = has_join ? &config->join : &config->init;
    return schema_encode(&upgrade_order_schema, &(UpgradeOrder){view->machine->spec.version, run->patches_directory,
                                                                run->ignored_preflight_errors});
}

static void plan_operation(Plan *plan, const UpgradeView *view) {
    const ObjectMeta *machine = &view->machine->meta, *own = &view->ferrule_machine->meta;
    AUTO(free) char *name = upgrade_operation_name(view, upgrade_try(view->ferrule_machine));
    json_t *operation = kube_object_new(&operation_kind, machine->namespace, name);
    kube_object_set_label(operation, LABEL_CLUSTER_NAME, view->cluster->meta.name);
    const char *filter = meta_label(machine, LABEL_WATCH_FILTER);
    if (filter)
        kube_object_set_label(operation, LABEL_WATCH_FILTER, filter);
    json_put_at(operation, "metadata.ownerReferences",
                json_pack("[o]", kube_owner_reference(&machine_kind, machine, false)));
    json_put_at(operation, "spec",
                json_pack("{s:[s], s:o}", "hostNames", view->host->meta.name, WORK_UPGRADE, encode_order(view)));
    plan_confirm(plan, &ferrule_machine_kind, own->namespace, own->name, own);
    plan_create(plan, &operation_kind, operation);
}

/* With a NULL `value` it is removed. */
static void plan_annotation(Plan *plan, const KubeKind *kind, const ObjectMeta *object, const char *key,
                            const char *value) {
    if (streq(meta_annotation(object, key), value))
        return;
    json_t *patch = json_object();
    kube_object_set_annotation(patch, key, value);
    plan_patch(plan, kind, object, patch);
}

void upgrade_decide(Plan *plan, const UpgradeView *view) {
    const FerruleMachine *own = view->ferrule_machine;
    if (!own || !view->cluster || cluster_pauses(view->cluster, &view->machine->meta) ||
        cluster_pauses(NULL, &own->meta))
        return;
    const Operation *operation = view->operation;
    if (!operation && view->host && is_unfinished(view) && !awaits_config(view)) {
        plan_operation(plan, view);
    } else if (operation && operation->status.phase == OPERATION_FAILED && is_present_try(view)) {
        AUTO(free) char *next = xasprintf("%" PRId64, upgrade_try(own) + 1);
        plan_annotation(plan, &ferrule_machine_kind, &own->meta, ANNOTATION_UPGRADE_TRY, next);
    } else if (operation && operation->status.phase == OPERATION_SUCCEEDED && view->config) {
        /* kubeadm has renewed them, and the control plane's controller looks again only if it has no date. */
        plan_annotation(plan, &kubeadm_config_kind, &view->config->meta, ANNOTATION_CERTIFICATES_EXPIRY, NULL);
    }
}
