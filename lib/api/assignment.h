/* A host's assignment to a machine, with every selector and reference resolved. */
#pragma once

#include "lib/api/work.h"

typedef struct ResolvedPort {
    char *name;
    char *interface;
    char *mac;
    char *address;
    int64_t prefix_length;
} ResolvedPort;
DECLARE_SCHEMA(resolved_port, ResolvedPort)

typedef enum DiskRelease {
    DISK_RELEASE_UNSET, /* as DISK_RELEASE_KEEP */
    DISK_RELEASE_KEEP,
    DISK_RELEASE_WIPE,
    DISK_RELEASE_ERASE,
} DiskRelease;
extern const char *const disk_release_names[];

bool disk_release_destroys(DiskRelease release);

typedef struct ResolvedDisk {
    char *name;
    char *path;
    int64_t size_bytes;
    char *serial;
    char *wwn;
    char *contents; /* when it was chosen */
    DiskRelease on_release;
    bool kept; /* it comes from an earlier machine of the group, with whatever that left on it */
} ResolvedDisk;
DECLARE_SCHEMA(resolved_disk, ResolvedDisk)
typedef LIST_OF(ResolvedDisk) ResolvedDiskList;

typedef struct BootstrapOrder {
    char *secret_name;
    int64_t timeout_seconds;
    KubernetesSource *kubernetes; /* may be NULL */
} BootstrapOrder;

typedef enum Cleanup {
    CLEANUP_UNSET, /* also a value from a newer controller, which is then no order at all */
    CLEANUP_RESET,
    CLEANUP_REBOOT,
    CLEANUP_NONE,
    CLEANUP_GIVE_UP, /* lets the assignment be removed, and orders nothing: the host still holds it afterwards */
} Cleanup;
extern const char *const cleanup_names[];

typedef struct ReleaseOrder {
    Cleanup cleanup;
    bool keep_node;          /* the whole cluster is going, so its Node is not worth waiting for */
    StringList spared_disks; /* by name: claimed to be wiped, and no longer meant to be */
} ReleaseOrder;
DECLARE_SCHEMA(release_order, ReleaseOrder)

/* False without an order. */
bool release_destroys(const ReleaseOrder *order, const ResolvedDisk *disk);

#define ASSIGNMENT_MAX_LABELS 256

typedef struct Assignment {
    char *id;
    char *machine; /* the FerruleMachine; it and the cluster are NULL if only the host still knew of the assignment */
    char *cluster;
    char *user; /* the host's spec.user at the claim: no other key gets the bootstrap data */
    char *provider_id;
    char *version;
    char *group; /* the machines that are made alike: CLUSTER/NAME */
    Timestamp claim_time;
    bool control_plane;
    bool adopt; /* the Node runs already, and there never was a bootstrap */
    LIST_OF(ResolvedPort) ports;
    ResolvedDiskList disks;
    StringMap labels;          /* the host's, at the claim */
    BootstrapOrder *bootstrap; /* NULL once bootstrap has ended */
    ReleaseOrder *release;     /* NULL until the release is ordered */
} Assignment;
DECLARE_SCHEMA(assignment, Assignment)

/* For a release that names none, whoever orders it. */
Cleanup cleanup_by_default(bool adopted, bool control_plane);
