/* FerruleReport: what an agent says about its host. */
#pragma once

#include "lib/api/assignment.h"
#include "lib/kube/meta.h"

/* What an agent can be asked to do. */
#define CAPABILITY_BOOTSTRAP "bootstrap"
#define CAPABILITY_ADOPT "adopt"
#define CAPABILITY_PROFILES "profiles"
#define CAPABILITY_WIPE "wipe"

#define CHECK_NAME_SETTINGS "settings"

typedef enum CheckResult {
    CHECK_UNKNOWN,
    CHECK_PASS,
    CHECK_WARN,
    CHECK_FAIL,
} CheckResult;
extern const char *const check_result_names[];

typedef struct Check {
    char *name;
    CheckResult result;
    char *message;
    char *remedy;
    bool hardware; /* it feeds HardwareHealthy */
    bool ignored;  /* the host's spec.ignoreChecks names it */
} Check;
DECLARE_SCHEMA(check, Check)
typedef LIST_OF(Check) CheckList;

typedef struct HostAddress {
    char *address;
    int64_t prefix_length;
    char *interface; /* a port, bond, bridge or VLAN, whose MAC and speed follow */
    char *mac;
    int64_t speed_mbps;
} HostAddress;
DECLARE_SCHEMA(host_address, HostAddress)
typedef LIST_OF(HostAddress) HostAddressList;

typedef struct NodeIdentity {
    char *name;
    char *source; /* Configuration, KubeletCertificate, KubeletFlag or Hostname */
    bool joined;  /* the host carries a kubelet's credential */
} NodeIdentity;
DECLARE_SCHEMA(node_identity, NodeIdentity)

/* Where the agent is to go next, and why it has not switched yet. */
typedef struct RedirectStatus {
    char *server;
    char *namespace;
    char *reason;
    char *message;
} RedirectStatus;
DECLARE_SCHEMA(redirect_status, RedirectStatus)

/* How a FerruleHostProfile stands on the host. */
typedef struct ProfileResult {
    char *name;
    char *version; /* the one in force, if any */
    char *refused_version;
    char *message; /* why that was refused; without one, what the ordered version waits for */
} ProfileResult;
DECLARE_SCHEMA(profile_result, ProfileResult)
typedef LIST_OF(ProfileResult) ProfileResultList;

/* All of `status` but the inventory. */
typedef struct ReportStatus {
    bool ready;
    CheckList checks;
    NodeIdentity node;
    char *boot_id;
    char *machine_id;
    HostAddressList addresses;
    char *agent_version;
    StringList capabilities;
    char *hardware_hash; /* what spec.acceptedHardware would have to be */
    WorkResult *assignment;
    LIST_OF(WorkResult) work; /* for the orders in the host's status.work */
    RedirectStatus *redirect; /* only while one is pending */
    ProfileResultList profiles;
} ReportStatus;
DECLARE_SCHEMA(report_status, ReportStatus)

/* Whether the agent has acted on an assignment and not yet released it. It obeys no other until it has. */
bool report_holds_assignment(const ReportStatus *status);

typedef struct DigestDisk {
    char *name;
    char *path;
    int64_t size_bytes;
    OptionalBool rotational;
    char *transport;
    char *model;
    char *serial;
    char *wwn;
    char *contents;
    bool removable;
    bool read_only;
    bool in_use;
    bool dormant;
} DigestDisk;

typedef struct DigestNic {
    char *name;
    char *mac;
    int64_t speed_mbps;
    OptionalBool carrier;
} DigestNic;

typedef struct DigestGpu {
    char *model;
    char *vendor_id;
} DigestGpu;

/* The part of an inventory that the controller keeps, for labels, totals and choosing hosts. */
typedef struct InventoryDigest {
    char *vendor;
    char *product;
    char *serial;
    char *bios_version;
    char *hostname;
    char *architecture; /* as Kubernetes names it: amd64, arm64, ppc64le */
    int64_t cores;
    int64_t threads;
    int64_t memory_total_bytes;
    int64_t memory_installed_bytes;
    LIST_OF(DigestDisk) disks;
    LIST_OF(DigestNic) nics;
    LIST_OF(DigestGpu) gpus;
    /* The true counts, since the lists may have been cut. */
    int64_t disk_count;
    int64_t nic_count;
    int64_t gpu_count;
} InventoryDigest;

/* What is installed, where the firmware says; else what the kernel can use. */
int64_t inventory_digest_memory(const InventoryDigest *digest);

/* In a cache, checks that pass have no message, and checks' names are clean lines. */
typedef struct Report {
    ObjectMeta meta;
    ReportStatus status; /* `boot_id` is NULL until the agent has written it */
    InventoryDigest inventory;
} Report;
DECLARE_SCHEMA(report, Report)
extern const KubeKind report_kind;
