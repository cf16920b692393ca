#include "lib/api/kubeadm_config.h"

/* clang-format off */
static DEFINE_SCHEMA(kubeadm_run_schema, KubeadmRun,
    FIELD(KubeadmRun, patches_directory, "patches.directory"),
    FIELD(KubeadmRun, ignored_preflight_errors, "nodeRegistration.ignorePreflightErrors"));

static DEFINE_SCHEMA(kubeadm_config_schema, KubeadmConfig,
    FIELD_META(KubeadmConfig),
    FIELD_STRUCT(KubeadmConfig, init, "spec.initConfiguration", kubeadm_run_schema),
    FIELD_STRUCT(KubeadmConfig, join, "spec.joinConfiguration", kubeadm_run_schema));
/* clang-format on */

const KubeKind kubeadm_config_kind = {
    "bootstrap.cluster.x-k8s.io/v1beta2", "KubeadmConfig", "kubeadmconfigs", .namespaced = true,
    .schema = &kubeadm_config_schema,
};
