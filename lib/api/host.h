/* FerruleHost: one server. */
#pragma once

#include "lib/api/assignment.h"
#include "lib/api/condition.h"
#include "lib/kube/meta.h"

/* Ready sums the host up, and carries the reason of whichever other condition stands in the way. */
#define HOST_CONDITION_READY "Ready"
#define HOST_CONDITION_APPROVED "Approved"
#define HOST_CONDITION_CONNECTED "Connected"
#define HOST_CONDITION_CHECKS_PASSED "ChecksPassed"
#define HOST_CONDITION_HARDWARE_HEALTHY "HardwareHealthy"
#define HOST_CONDITION_NODE_LINKED "NodeLinked"
#define HOST_CONDITION_PROFILES_APPLIED "ProfilesApplied" /* only on a host that has, or should have, any */
/* These only while it is assigned. */
#define HOST_CONDITION_BOOTSTRAPPED "Bootstrapped"
#define HOST_CONDITION_VERSION_MATCHES "KubeletVersionMatches"
#define HOST_CONDITION_RELEASED "Released"
#define HOST_CONDITION_MACHINE_PRESENT "MachinePresent"

typedef struct HostExpectation {
    char *serial;
    char *mac;
} HostExpectation;

/* A disk that holds what a machine left on it, and that only its group gets again. */
typedef struct KeptDisk {
    char *name;
    char *group;
    char *path;
    char *serial;
    char *wwn;
    Timestamp until; /* only while its Cluster is missing */
} KeptDisk;
DECLARE_SCHEMA(kept_disk, KeptDisk)
typedef LIST_OF(KeptDisk) KeptDiskList;
#define HOST_MAX_KEPT_DISKS 256

typedef struct Reservation {
    char *group;
    bool control_plane;
    bool last_resort; /* its Machine was remediated, so the group tries other hosts first */
    Timestamp until;  /* only while the group has no use for the host */
} Reservation;
DECLARE_SCHEMA(reservation, Reservation)

typedef struct HostSpec {
    char *user;
    HostExpectation *expect;
    bool maintenance;
    StringList ignore_checks;
    char *accepted_hardware;
    char *pool;
    Assignment *assignment;
    KeptDiskList kept_disks;
    Reservation *reservation;
} HostSpec;

typedef enum HostPhase {
    HOST_PHASE_UNSET,
    HOST_PHASE_PENDING,
    HOST_PHASE_NOT_READY,
    HOST_PHASE_AVAILABLE,
    HOST_PHASE_RESERVED,
    HOST_PHASE_MAINTENANCE,
    HOST_PHASE_IN_USE,
    HOST_PHASE_PROVISIONING,
    HOST_PHASE_PROVISIONED,
    HOST_PHASE_FAILED,
    HOST_PHASE_RELEASING,
    HOST_PHASE_QUARANTINED,
} HostPhase;
extern const char *const host_phase_names[];

typedef struct HostFailure {
    char *assignment_id;
    char *machine;
    Timestamp time;
    char *reason;
    char *message;
    char *step;
    OptionalInt exit_status;
    char *output;
    char *log_secret_name;
    char *group;
    int64_t count; /* of that group's failures in a row on this host */
} HostFailure;
DECLARE_SCHEMA(host_failure, HostFailure)

typedef struct HostSummary {
    char *vendor;
    char *product;
    char *serial;
    char *architecture;
    int64_t cores;
    char *memory; /* for people: "256 GiB" */
    int64_t memory_bytes;
    int64_t disks;
    int64_t nics;
    int64_t gpus;
    char *address;
    char *agent_version;
} HostSummary;

/* A FerruleHostProfile that the host is to have. */
typedef struct ProfileOrder {
    char *name;
    char *version;
} ProfileOrder;
DECLARE_SCHEMA(profile_order, ProfileOrder)
typedef LIST_OF(ProfileOrder) ProfileOrderList;

/* All of `status` but what other reconcilers write. */
typedef struct HostStatus {
    char *assignment_id; /* of the assignment that all this is about; NULL for a free host */
    HostPhase phase;
    bool provisioned;
    char *node_name;
    char *provider_id; /* the linked Node's */
    Timestamp last_updated;
    HostFailure *last_failure;
    HostSummary summary;
    ProfileOrderList profiles; /* in name order */
    ConditionList conditions;
    int64_t observed_generation;
} HostStatus;
DECLARE_SCHEMA(host_status, HostStatus)

/* A key that waits for approval, and what it says about its hardware. */
typedef struct HostEnrollment {
    char *user;
    char *fingerprint;
    char *vendor;
    char *product;
    char *serial;
    StringList macs;
    bool without_token; /* it asks with an earlier certificate, which anybody who ever was a host can */
} HostEnrollment;
DECLARE_SCHEMA(host_enrollment, HostEnrollment)

/* Another server with this host's name, whose enrollment is denied. */
typedef struct HostDuplicate {
    char *user;
    char *product;
    char *serial;
    Timestamp last_denied;
} HostDuplicate;
DECLARE_SCHEMA(host_duplicate, HostDuplicate)

/* How the drain of a host in maintenance fares. */
typedef struct HostDrain {
    bool done;
    char *message;
} HostDrain;
DECLARE_SCHEMA(host_drain, HostDrain)

typedef struct Host {
    ObjectMeta meta;
    HostSpec spec;
    HostStatus status;
    HostEnrollment *enrollment;
    HostDuplicate *duplicate;
    HostDrain *drain;
    WorkOrderList work; /* in `status`, so that the right to edit a host is not enough to order any */
} Host;
DECLARE_SCHEMA(host, Host)
extern const KubeKind host_kind;

/* The host's status if it is about the assignment that the spec has now, or about a free host that is still free; else
 * an empty one. */
const HostStatus *host_current_status(const Host *host);
const Condition *host_current_condition(const Host *host, const char *type);

/* The name of a host's Lease, Role and RoleBinding, and its default providerID; allocated. */
#define HOST_DEPENDENT_PREFIX "ferrule-host-"
char *host_dependent_name(const char *host_name);
char *host_provider_id(const ObjectMeta *host);
/* The value of ANNOTATION_ASSIGNMENT for the host's assignment; NULL if it has none. Allocated. */
char *host_assignment_key(const Host *host);

#define HOST_NAME_RULE "a DNS name in lower case, of at most 240 characters"
bool host_name_is_valid(const char *name);
/* Whether it is what a host is called before it has been given a name, such as localhost. */
bool host_name_is_default(const char *name);

/* A host that a token has just made gets its waiting key in a second write. Until then it is not known to be Pending,
 * and cannot be approved. Returns for how many more seconds that write is worth waiting for; 0 if none is due. */
int64_t host_seconds_until_key_is_overdue(const Host *host, Timestamp now);
