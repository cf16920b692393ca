#include "controller/upgrade/answers.h"

#include "lib/api/ferrule_machine.h"
#include "lib/api/kubeadm_config.h"
#include "lib/api/kubernetes_version.h"
#include "lib/api/operation.h"
#include "lib/base/encoding.h"
#include "lib/base/text.h"

#define RETRY_SECONDS 1
#define RETRY_SECONDS_AFTER_FAILURE 10
#define FEATURE_GATES "spec.clusterConfiguration.featureGates"
#define GRADUATING_GATE "ControlPlaneKubeletLocalMode"

/* Where a question has its objects. */
typedef struct RequestLayout {
    const char *machine;
    const char *infrastructure;
    const char *bootstrap;
    const char *version;     /* in the first */
    const char *install;     /* in the second */
    const char *kind_suffix; /* of the last two */
    const char *patch;
} RequestLayout;

static const RequestLayout of_machine = {
    "machine", "infrastructureMachine", "bootstrapConfig", "spec.version", "spec.kubernetes.install",
    "",        "machinePatch",
};
static const RequestLayout of_set = {
    "machineSet",
    "infrastructureMachineTemplate",
    "bootstrapConfigTemplate",
    "spec.template.spec.version",
    "spec.template.spec.kubernetes.install",
    "Template",
    "machineSetPatch",
};

static json_t *answer_new(void) {
    return json_pack("{s:s}", "status", "Success");
}

/* Under the other policy, a network error would read as "done", or as "replace it". */
static json_t *handler_new(const char *name, const char *hook) {
    return json_pack("{s:s, s:s, s:{s:s, s:s}}", "name", name, "failurePolicy", "Fail", "requestHook", "apiVersion",
                     HOOKS_API_VERSION, "hook", hook);
}

json_t *answer_discovery(void) {
    json_t *answer = answer_new();
    json_object_set_new(answer, "handlers",
                        json_pack("[o, o, o]", handler_new(HANDLER_CAN_UPDATE_MACHINE, "CanUpdateMachine"),
                                  handler_new(HANDLER_CAN_UPDATE_MACHINE_SET, "CanUpdateMachineSet"),
                                  handler_new(HANDLER_UPDATE_MACHINE, "UpdateMachine")));
    return answer;
}

static bool is_of_kind(const json_t *object, const KubeKind *kind, const char *suffix) {
    const char *api_version = json_text_at(object, "apiVersion") ?: "";
    return strncmp(api_version, kind->api_version, strcspn(kind->api_version, "/") + 1) == 0 &&
           streq(text_after_prefix(json_text_at(object, "kind"), kind->name), suffix);
}

/* Takes `value`. */
static void add_patch(json_t *answer, const char *key, const char *path, json_t *value) {
    json_auto_t *patch = json_object();
    json_put_at(patch, path, value);
    AUTO(free) char *text = json_to_text(patch), *encoded = base64_encode(text, strlen(text));
    json_object_set_new(answer, key, json_pack("{s:s, s:s}", "patchType", "JSONMergePatch", "patch", encoded));
}

static json_t *claim_version(const json_t *request, const RequestLayout *layout) {
    const json_t *current = json_at(request, "current"), *desired = json_at(request, "desired");
    const json_t *infrastructure = json_at(current, layout->infrastructure);
    const char *to = json_text_at(json_at(desired, layout->machine), layout->version);
    json_t *answer = answer_new();
    if (is_of_kind(infrastructure, &ferrule_machine_kind, layout->kind_suffix) &&
        is_of_kind(json_at(current, layout->bootstrap), &kubeadm_config_kind, layout->kind_suffix) &&
        !streq(json_text_at(infrastructure, layout->install), install_mode_names[INSTALL_NEVER]) &&
        kubernetes_version_is_next_step(json_text_at(json_at(current, layout->machine), layout->version), to))
        add_patch(answer, layout->patch, layout->version, json_string(to));
    return answer;
}

/* The control plane's controller drops this gate by itself, at the version that has it always on. */
static void claim_graduation(json_t *answer, const json_t *request) {
    const json_t *current = json_at(json_at(request, "current.bootstrapConfig"), FEATURE_GATES);
    const json_t *desired = json_at(json_at(request, "desired.bootstrapConfig"), FEATURE_GATES);
    if (!json_is_true(json_object_get(current, GRADUATING_GATE)) || json_object_get(desired, GRADUATING_GATE))
        return;
    const char *path =
        json_object_size(current) > 1 ? FEATURE_GATES "." GRADUATING_GATE
        : json_at(request, "desired.bootstrapConfig.spec.clusterConfiguration") ||
                json_object_size(json_at(request, "current.bootstrapConfig.spec.clusterConfiguration")) > 1
            ? FEATURE_GATES
            : "spec.clusterConfiguration";
    add_patch(answer, "bootstrapConfigPatch", path, json_null());
}

json_t *answer_can_update_machine(const json_t *request) {
    json_t *answer = claim_version(request, &of_machine);
    if (json_object_get(answer, of_machine.patch))
        claim_graduation(answer, request);
    return answer;
}

json_t *answer_can_update_machine_set(const json_t *request) {
    return claim_version(request, &of_set);
}

bool request_is_for_our_machine(const json_t *request) {
    return is_of_kind(json_at(request, "desired.infrastructureMachine"), &ferrule_machine_kind, "");
}

/* A failure is told as a wait, since only then does Cluster API show the message on the Machine. */
json_t *answer_update_machine(const char *wait) {
    json_t *answer = answer_new();
    int seconds = !wait ? 0 : strstr(wait, UPGRADE_HAS_FAILED) ? RETRY_SECONDS_AFTER_FAILURE : RETRY_SECONDS;
    json_object_set_new(answer, "retryAfterSeconds", json_integer(seconds));
    if (wait)
        json_object_set_new(answer, "message", json_string(wait));
    return answer;
}
