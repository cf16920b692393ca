#include "lib/api/assignment.h"

const char *const cleanup_names[] = {"", "Reset", "Reboot", "None", "GiveUp", NULL};
const char *const disk_release_names[] = {"", "Keep", "Wipe", "Erase", NULL};

/* clang-format off */
DEFINE_SCHEMA(resolved_port_schema, ResolvedPort,
    FIELD(ResolvedPort, name, "name"),
    FIELD(ResolvedPort, interface, "interface"),
    FIELD(ResolvedPort, mac, "mac"),
    FIELD(ResolvedPort, address, "address"),
    FIELD(ResolvedPort, prefix_length, "prefixLength"));

DEFINE_SCHEMA(resolved_disk_schema, ResolvedDisk,
    FIELD(ResolvedDisk, name, "name"),
    FIELD(ResolvedDisk, path, "path"),
    FIELD(ResolvedDisk, size_bytes, "sizeBytes"),
    FIELD(ResolvedDisk, serial, "serial"),
    FIELD(ResolvedDisk, wwn, "wwn"),
    FIELD(ResolvedDisk, contents, "contents"),
    FIELD_ENUM(ResolvedDisk, on_release, "onRelease", disk_release_names),
    FIELD(ResolvedDisk, kept, "kept"));

static DEFINE_SCHEMA(bootstrap_order_schema, BootstrapOrder,
    FIELD(BootstrapOrder, secret_name, "secretName"),
    FIELD_POINTER(BootstrapOrder, kubernetes, "kubernetes", kubernetes_source_schema),
    FIELD(BootstrapOrder, timeout_seconds, "timeoutSeconds"));

DEFINE_SCHEMA(release_order_schema, ReleaseOrder,
    FIELD_ENUM(ReleaseOrder, cleanup, "cleanup", cleanup_names),
    FIELD(ReleaseOrder, keep_node, "keepNode"),
    FIELD(ReleaseOrder, spared_disks, "sparedDisks"));

DEFINE_SCHEMA(assignment_schema, Assignment,
    FIELD(Assignment, id, "id"),
    FIELD(Assignment, machine, "machine"),
    FIELD(Assignment, cluster, "cluster"),
    FIELD(Assignment, user, "user"),
    FIELD(Assignment, provider_id, "providerID"),
    FIELD(Assignment, version, "version"),
    FIELD(Assignment, group, "group"),
    FIELD(Assignment, claim_time, "claimTime"),
    FIELD(Assignment, control_plane, "controlPlane"),
    FIELD(Assignment, adopt, "adopt"),
    FIELD_LIST(Assignment, ports, "ports", resolved_port_schema),
    FIELD_LIST(Assignment, disks, "disks", resolved_disk_schema),
    FIELD(Assignment, labels, "labels"),
    FIELD_POINTER(Assignment, bootstrap, "bootstrap", bootstrap_order_schema),
    FIELD_POINTER(Assignment, release, "release", release_order_schema));
/* clang-format on */

bool disk_release_destroys(DiskRelease release) {
    return release == DISK_RELEASE_WIPE || release == DISK_RELEASE_ERASE;
}

bool release_destroys(const ReleaseOrder *order, const ResolvedDisk *disk) {
    return order && disk_release_destroys(disk->on_release) && !string_list_contains(&order->spared_disks, disk->name);
}

Cleanup cleanup_by_default(bool adopted, bool control_plane) {
    if (adopted)
        return CLEANUP_NONE;
    /* Only a reboot surely takes the control plane's floating address off the host. */
    return control_plane ? CLEANUP_REBOOT : CLEANUP_RESET;
}
