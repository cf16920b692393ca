/* Nodes. */
#pragma once

#include "lib/api/condition.h"
#include "lib/kube/meta.h"

#define NODE_CONDITION_HARDWARE_HEALTHY "FerruleHardwareHealthy"

typedef struct NodeInfo {
    char *boot_id;
    char *machine_id;
    char *system_uuid;
    char *architecture;
    char *operating_system;
    char *os_image;
    char *kernel_version;
    char *container_runtime_version;
    char *kubelet_version;
    char *kube_proxy_version;
} NodeInfo;
DECLARE_SCHEMA(node_info, NodeInfo)

typedef struct Taint {
    char *key;
    char *value;
    char *effect;
    Timestamp added;
} Taint;
DECLARE_SCHEMA(taint, Taint)

typedef struct AttachedVolume {
    char *name;
} AttachedVolume;

typedef struct Node {
    ObjectMeta meta;
    char *provider_id;
    bool unschedulable;
    LIST_OF(Taint) taints;
    NodeInfo info;
    ConditionList conditions;
    LIST_OF(AttachedVolume) attached_volumes;
} Node;
DECLARE_SCHEMA(node, Node)
extern const KubeKind node_kind;

/* Cache indexes: by providerID, and by the NAMESPACE/NAME of the linked host. */
char *node_index_by_provider_id(const void *node);
char *node_index_by_host(const void *node);
