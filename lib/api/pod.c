#include "lib/api/pod.h"

#include "lib/base/text.h"

/* clang-format off */
static DEFINE_SCHEMA(pod_volume_schema, PodVolume,
    FIELD(PodVolume, claim_name, "persistentVolumeClaim.claimName"));

static DEFINE_SCHEMA(pod_container_schema, PodContainer,
    FIELD(PodContainer, id, "containerID"),
    FIELD(PodContainer, ready, "ready"));

static DEFINE_SCHEMA(pod_schema, Pod,
    FIELD_META(Pod),
    FIELD_LIST(Pod, volumes, "spec.volumes", pod_volume_schema),
    FIELD(Pod, phase, "status.phase"),
    FIELD_LIST(Pod, containers, "status.containerStatuses", pod_container_schema));

static DEFINE_SCHEMA(persistent_volume_schema, PersistentVolume,
    FIELD_META(PersistentVolume),
    FIELD(PersistentVolume, claim_namespace, "spec.claimRef.namespace"),
    FIELD(PersistentVolume, claim_name, "spec.claimRef.name"),
    FIELD(PersistentVolume, csi_driver, "spec.csi.driver"),
    FIELD(PersistentVolume, csi_handle, "spec.csi.volumeHandle"));

static DEFINE_SCHEMA(volume_attachment_schema, VolumeAttachment,
    FIELD_META(VolumeAttachment),
    FIELD(VolumeAttachment, node_name, "spec.nodeName"),
    FIELD(VolumeAttachment, volume_name, "spec.source.persistentVolumeName"),
    FIELD(VolumeAttachment, attached, "status.attached"));
/* clang-format on */

const KubeKind pod_kind = {"v1", "Pod", "pods", .namespaced = true, .schema = &pod_schema};

const KubeKind persistent_volume_kind = {
    "v1",
    "PersistentVolume",
    "persistentvolumes",
    .schema = &persistent_volume_schema,
};

const KubeKind volume_attachment_kind = {
    "storage.k8s.io/v1",
    "VolumeAttachment",
    "volumeattachments",
    .schema = &volume_attachment_schema,
};

bool pod_has_ended(const Pod *pod) {
    return streq(pod->phase, "Succeeded") || streq(pod->phase, "Failed");
}

bool pod_is_static(const Pod *pod) {
    return meta_annotation(&pod->meta, "kubernetes.io/config.mirror");
}
