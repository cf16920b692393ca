/* Cluster API's KubeadmConfig, v1beta2: what kubeadm must be told again at an upgrade. */
#pragma once

#include "lib/api/cluster.h"

typedef struct KubeadmRun {
    char *patches_directory;
    StringList ignored_preflight_errors;
} KubeadmRun;

typedef struct KubeadmConfig {
    ObjectMeta meta;
    KubeadmRun init;
    KubeadmRun join;
} KubeadmConfig;
extern const KubeKind kubeadm_config_kind;
