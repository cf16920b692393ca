/* A host's assignment to a machine, with every selector and reference resolved, and what its agent says about it. */
#pragma once

#include "lib/base/schema.h"

typedef struct ResolvedPort {
    char *name;
    char *interface;
    char *mac;
    char *address;
    int64_t prefix_length;
} ResolvedPort;
DECLARE_SCHEMA(resolved_port, ResolvedPort)

typedef struct ResolvedDisk {
    char *name;
    char *path;
    int64_t size_bytes;
    char *serial;
    char *wwn;
    char *contents; /* when it was chosen */
} ResolvedDisk;
DECLARE_SCHEMA(resolved_disk, ResolvedDisk)

typedef struct BootstrapOrder {
    char *secret_name;
    int64_t timeout_seconds;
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
    bool keep_node; /* the whole cluster is going, so its Node is not worth waiting for */
} ReleaseOrder;
extern const Schema release_order_schema;

typedef struct Assignment {
    char *id;
    char *machine; /* the FerruleMachine */
    char *cluster;
    char *user; /* the host's spec.user at the claim: no other key gets the bootstrap data */
    char *provider_id;
    char *version;
    char *group; /* the machines that are made alike: CLUSTER/NAME */
    Timestamp claim_time;
    bool control_plane;
    bool adopt; /* the Node runs already, and there never was a bootstrap */
    LIST_OF(ResolvedPort) ports;
    LIST_OF(ResolvedDisk) disks;
    BootstrapOrder *bootstrap; /* NULL once bootstrap has ended */
    ReleaseOrder *release;     /* NULL until the release is ordered */
} Assignment;
DECLARE_SCHEMA(assignment, Assignment)

/* For a release that names none, whoever orders it. */
Cleanup cleanup_by_default(bool adopted, bool control_plane);

typedef enum AssignmentState {
    ASSIGNMENT_UNSET,
    ASSIGNMENT_WAITING, /* nothing has been touched; the message says what for */
    ASSIGNMENT_PREPARING,
    ASSIGNMENT_RUNNING,
    ASSIGNMENT_SUCCEEDED, /* also for an adopted Node */
    ASSIGNMENT_FAILED,
    ASSIGNMENT_RELEASING,
    ASSIGNMENT_RELEASE_FAILED,
    ASSIGNMENT_RELEASED,
} AssignmentState;
extern const char *const assignment_state_names[];

typedef struct AssignmentReport {
    char *id;
    AssignmentState state;
    char *reason;  /* CamelCase; it becomes a condition's */
    char *message; /* with ASSIGNMENT_SUCCEEDED, a warning; with ASSIGNMENT_RELEASED, what was left */
    char *step;
    OptionalInt exit_status;
    char *output;
    OptionalBool adopted; /* only while the host has no such assignment to tell */
} AssignmentReport;
DECLARE_SCHEMA(assignment_report, AssignmentReport)
