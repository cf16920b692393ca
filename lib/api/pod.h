/* Pods and volumes, as far as draining a Node needs them. */
#pragma once

#include "lib/kube/meta.h"

typedef struct PodVolume {
    char *claim_name; /* NULL if it is not a PersistentVolumeClaim */
} PodVolume;

typedef struct PodContainer {
    char *id;
    bool ready;
} PodContainer;

typedef struct Pod {
    ObjectMeta meta;
    LIST_OF(PodVolume) volumes;
    char *phase;
    LIST_OF(PodContainer) containers;
} Pod;
extern const KubeKind pod_kind;

bool pod_has_ended(const Pod *pod);
/* Whether it mirrors a static Pod. */
bool pod_is_static(const Pod *pod);

typedef struct PersistentVolume {
    ObjectMeta meta;
    char *claim_namespace;
    char *claim_name;
    char *csi_driver;
    char *csi_handle;
} PersistentVolume;
extern const KubeKind persistent_volume_kind;

typedef struct VolumeAttachment {
    ObjectMeta meta;
    char *node_name;
    char *volume_name;
    bool attached;
} VolumeAttachment;
extern const KubeKind volume_attachment_kind;
