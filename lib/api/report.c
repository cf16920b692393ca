#include "lib/api/report.h"

#include "lib/base/text.h"

#define MAX_CHECK_NAME_BYTES 128

#include "lib/api/names.h"

const char *const check_result_names[] = {"Unknown", "Pass", "Warn", "Fail", NULL};

/* clang-format off */
DEFINE_SCHEMA(check_schema, Check,
    FIELD(Check, name, "name"),
    FIELD_ENUM(Check, result, "result", check_result_names),
    FIELD(Check, message, "message"),
    FIELD(Check, remedy, "remedy"),
    FIELD(Check, hardware, "hardware"),
    FIELD(Check, ignored, "ignored"));

DEFINE_SCHEMA(host_address_schema, HostAddress,
    FIELD(HostAddress, address, "address"),
    FIELD(HostAddress, prefix_length, "prefixLength"),
    FIELD(HostAddress, interface, "interface"),
    FIELD_UNIQUE(HostAddress, mac, "mac"),
    FIELD(HostAddress, speed_mbps, "speedMbps"));

DEFINE_SCHEMA(node_identity_schema, NodeIdentity,
    FIELD(NodeIdentity, name, "name"),
    FIELD(NodeIdentity, source, "source"),
    FIELD_ALWAYS(NodeIdentity, joined, "joined"));

DEFINE_SCHEMA(redirect_status_schema, RedirectStatus,
    FIELD(RedirectStatus, server, "server"),
    FIELD(RedirectStatus, namespace, "namespace"),
    FIELD(RedirectStatus, reason, "reason"),
    FIELD(RedirectStatus, message, "message"));

DEFINE_SCHEMA(profile_result_schema, ProfileResult,
    FIELD(ProfileResult, name, "name"),
    FIELD(ProfileResult, version, "version"),
    FIELD(ProfileResult, refused_version, "refusedVersion"),
    FIELD(ProfileResult, message, "message"));

DEFINE_SCHEMA(report_status_schema, ReportStatus,
    FIELD_ALWAYS(ReportStatus, ready, "ready"),
    FIELD_LIST(ReportStatus, checks, "checks", check_schema),
    FIELD_STRUCT(ReportStatus, node, "node", node_identity_schema),
    FIELD(ReportStatus, boot_id, "bootID"),
    FIELD_UNIQUE(ReportStatus, machine_id, "machineID"),
    FIELD_LIST(ReportStatus, addresses, "addresses", host_address_schema),
    FIELD(ReportStatus, agent_version, "agentVersion"),
    FIELD(ReportStatus, capabilities, "capabilities"),
    FIELD_UNIQUE(ReportStatus, hardware_hash, "hardwareHash"),
    FIELD_POINTER(ReportStatus, assignment, "assignment", work_result_schema),
    FIELD_LIST(ReportStatus, profiles, "profiles", profile_result_schema),
    FIELD_LIST(ReportStatus, work, "work", work_result_schema),
    FIELD_POINTER(ReportStatus, redirect, "redirect", redirect_status_schema));

static DEFINE_SCHEMA(digest_disk_schema, DigestDisk,
    FIELD(DigestDisk, name, "name"),
    FIELD_UNIQUE(DigestDisk, path, "path"),
    FIELD(DigestDisk, size_bytes, "sizeBytes"),
    FIELD(DigestDisk, rotational, "rotational"),
    FIELD(DigestDisk, transport, "transport"),
    FIELD(DigestDisk, model, "model"),
    FIELD_UNIQUE(DigestDisk, serial, "serial"),
    FIELD_UNIQUE(DigestDisk, wwn, "wwn"),
    FIELD(DigestDisk, contents, "contents"),
    FIELD(DigestDisk, removable, "removable"),
    FIELD(DigestDisk, read_only, "readOnly"),
    FIELD(DigestDisk, in_use, "inUse"),
    FIELD(DigestDisk, dormant, "dormant"));

static DEFINE_SCHEMA(digest_nic_schema, DigestNic,
    FIELD(DigestNic, name, "name"),
    FIELD_UNIQUE(DigestNic, mac, "mac"),
    FIELD(DigestNic, speed_mbps, "speedMbps"),
    FIELD(DigestNic, carrier, "carrier"));

static DEFINE_SCHEMA(digest_gpu_schema, DigestGpu,
    FIELD(DigestGpu, model, "model"),
    FIELD(DigestGpu, vendor_id, "vendorID"));

static DEFINE_SCHEMA(inventory_digest_schema, InventoryDigest,
    FIELD(InventoryDigest, vendor, "system.vendor"),
    FIELD(InventoryDigest, product, "system.product"),
    FIELD(InventoryDigest, serial, "system.serial"),
    FIELD(InventoryDigest, bios_version, "firmware.version"),
    FIELD(InventoryDigest, hostname, "os.hostname"),
    FIELD(InventoryDigest, architecture, "cpu.architecture"),
    FIELD(InventoryDigest, cores, "cpu.cores"),
    FIELD(InventoryDigest, threads, "cpu.threads"),
    FIELD(InventoryDigest, memory_total_bytes, "memory.totalBytes"),
    FIELD(InventoryDigest, memory_installed_bytes, "memory.installedBytes"),
    FIELD_LIST(InventoryDigest, disks, "disks", digest_disk_schema),
    FIELD_LIST(InventoryDigest, nics, "nics", digest_nic_schema),
    FIELD_LIST(InventoryDigest, gpus, "gpus", digest_gpu_schema),
    FIELD(InventoryDigest, disk_count, "totals.disks"),
    FIELD(InventoryDigest, nic_count, "totals.nics"),
    FIELD(InventoryDigest, gpu_count, "totals.gpus"));

DEFINE_SCHEMA(report_schema, Report,
    FIELD_META(Report),
    FIELD_STRUCT(Report, status, "status", report_status_schema),
    FIELD_STRUCT(Report, inventory, "status.inventory", inventory_digest_schema));
/* clang-format on */

int64_t inventory_digest_memory(const InventoryDigest *digest) {
    return digest->memory_installed_bytes ?: digest->memory_total_bytes;
}

bool report_holds_assignment(const ReportStatus *status) {
    WorkState state = status->assignment ? status->assignment->state : WORK_UNSET;
    return state != WORK_UNSET && state != WORK_WAITING && state != WORK_RELEASED;
}

static void compact_report(void *object) {
    Report *report = object;
    FOR_EACH(check, &report->status.checks) {
        string_take(&check->name, text_clean_line(check->name, MAX_CHECK_NAME_BYTES));
        if (check->result == CHECK_PASS) {
            string_set(&check->message, NULL);
            string_set(&check->remedy, NULL);
        }
    }
}

const KubeKind report_kind = {
    FERRULE_API_VERSION, "FerruleReport",          "ferrulereports",
    .namespaced = true,  .schema = &report_schema, .compact = compact_report,
};
