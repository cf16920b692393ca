#include "lib/api/host.h"

#include "lib/api/enrollment_token.h"
#include "lib/api/names.h"
#include "lib/base/text.h"

#define KEY_WRITE_SECONDS 30 /* twice the time that a request may take */

const char *const host_phase_names[] = {
    "",      "Pending",      "NotReady",    "Available", "Reserved",  "Maintenance",
    "InUse", "Provisioning", "Provisioned", "Failed",    "Releasing", "Quarantined",
    NULL,
};

/* clang-format off */
static DEFINE_SCHEMA(host_expectation_schema, HostExpectation,
    FIELD(HostExpectation, serial, "serial"),
    FIELD(HostExpectation, mac, "mac"));

DEFINE_SCHEMA(kept_disk_schema, KeptDisk,
    FIELD(KeptDisk, name, "name"),
    FIELD(KeptDisk, group, "group"),
    FIELD(KeptDisk, path, "path"),
    FIELD(KeptDisk, serial, "serial"),
    FIELD(KeptDisk, wwn, "wwn"),
    FIELD(KeptDisk, until, "until"));

DEFINE_SCHEMA(reservation_schema, Reservation,
    FIELD(Reservation, group, "group"),
    FIELD(Reservation, control_plane, "controlPlane"),
    FIELD(Reservation, last_resort, "lastResort"),
    FIELD(Reservation, until, "until"));

static DEFINE_SCHEMA(host_spec_schema, HostSpec,
    FIELD(HostSpec, user, "user"),
    FIELD_POINTER(HostSpec, expect, "expect", host_expectation_schema),
    FIELD(HostSpec, maintenance, "maintenance"),
    FIELD(HostSpec, ignore_checks, "ignoreChecks"),
    FIELD(HostSpec, accepted_hardware, "acceptedHardware"),
    FIELD(HostSpec, pool, "pool"),
    FIELD_POINTER(HostSpec, assignment, "assignment", assignment_schema),
    FIELD_LIST(HostSpec, kept_disks, "keptDisks", kept_disk_schema),
    FIELD_POINTER(HostSpec, reservation, "reservation", reservation_schema));

DEFINE_SCHEMA(host_failure_schema, HostFailure,
    FIELD(HostFailure, assignment_id, "assignmentID"),
    FIELD(HostFailure, machine, "machine"),
    FIELD(HostFailure, time, "time"),
    FIELD(HostFailure, reason, "reason"),
    FIELD(HostFailure, message, "message"),
    FIELD(HostFailure, step, "step"),
    FIELD(HostFailure, exit_status, "exitStatus"),
    FIELD(HostFailure, output, "output"),
    FIELD(HostFailure, log_secret_name, "logSecretName"),
    FIELD(HostFailure, group, "group"),
    FIELD(HostFailure, count, "count"));

static DEFINE_SCHEMA(host_summary_schema, HostSummary,
    FIELD(HostSummary, vendor, "vendor"),
    FIELD(HostSummary, product, "product"),
    FIELD(HostSummary, serial, "serial"),
    FIELD(HostSummary, architecture, "architecture"),
    FIELD(HostSummary, cores, "cores"),
    FIELD(HostSummary, memory, "memory"),
    FIELD(HostSummary, memory_bytes, "memoryBytes"),
    FIELD(HostSummary, disks, "disks"),
    FIELD(HostSummary, nics, "nics"),
    FIELD(HostSummary, gpus, "gpus"),
    FIELD(HostSummary, address, "address"),
    FIELD(HostSummary, agent_version, "agentVersion"));

DEFINE_SCHEMA(profile_order_schema, ProfileOrder,
    FIELD(ProfileOrder, name, "name"),
    FIELD(ProfileOrder, version, "version"));

DEFINE_SCHEMA(host_status_schema, HostStatus,
    FIELD(HostStatus, assignment_id, "assignmentID"),
    FIELD_ENUM(HostStatus, phase, "phase", host_phase_names),
    FIELD_ALWAYS(HostStatus, provisioned, "initialization.provisioned"),
    FIELD(HostStatus, node_name, "nodeRef.name"),
    FIELD(HostStatus, provider_id, "providerID"),
    FIELD(HostStatus, last_updated, "lastUpdated"),
    FIELD_POINTER(HostStatus, last_failure, "lastFailure", host_failure_schema),
    FIELD_STRUCT(HostStatus, summary, "summary", host_summary_schema),
    FIELD_LIST(HostStatus, profiles, "profiles", profile_order_schema),
    FIELD_LIST(HostStatus, conditions, "conditions", condition_schema),
    FIELD(HostStatus, observed_generation, "observedGeneration"));

DEFINE_SCHEMA(host_enrollment_schema, HostEnrollment,
    FIELD(HostEnrollment, user, "user"),
    FIELD(HostEnrollment, fingerprint, "fingerprint"),
    FIELD(HostEnrollment, vendor, "vendor"),
    FIELD(HostEnrollment, product, "product"),
    FIELD(HostEnrollment, serial, "serial"),
    FIELD(HostEnrollment, macs, "macs"),
    FIELD(HostEnrollment, without_token, "withoutToken"));

DEFINE_SCHEMA(host_duplicate_schema, HostDuplicate,
    FIELD(HostDuplicate, user, "user"),
    FIELD(HostDuplicate, product, "product"),
    FIELD(HostDuplicate, serial, "serial"),
    FIELD(HostDuplicate, last_denied, "lastDenied"));

DEFINE_SCHEMA(host_drain_schema, HostDrain,
    FIELD_ALWAYS(HostDrain, done, "done"),
    FIELD(HostDrain, message, "message"));

DEFINE_SCHEMA(host_schema, Host,
    FIELD_META(Host),
    FIELD_STRUCT(Host, spec, "spec", host_spec_schema),
    FIELD_STRUCT(Host, status, "status", host_status_schema),
    FIELD_POINTER(Host, enrollment, "status.enrollment", host_enrollment_schema),
    FIELD_POINTER(Host, duplicate, "status.duplicate", host_duplicate_schema),
    FIELD_POINTER(Host, drain, "status.drain", host_drain_schema),
    FIELD_LIST(Host, work, "status.work", work_order_schema));
/* clang-format on */

/* Setting the user to "" revokes a host just as removing it does. */
static void compact_host(void *object) {
    Host *host = object;
    if (text_is_empty(host->spec.user))
        string_set(&host->spec.user, NULL);
}

const KubeKind host_kind = {
    FERRULE_API_VERSION, "FerruleHost",          "ferrulehosts",
    .namespaced = true,  .schema = &host_schema, .compact = compact_host,
};

static bool status_is_current(const HostStatus *status, const Assignment *assignment) {
    if (status->assignment_id)
        return assignment && streq(status->assignment_id, assignment->id);
    /* 0.1.0 stored no ID, but gave every assigned host one of these. The first pass over such a status adds the ID. */
    bool was_assigned = conditions_find(&status->conditions, HOST_CONDITION_BOOTSTRAPPED) ||
                        conditions_find(&status->conditions, HOST_CONDITION_RELEASED);
    return was_assigned == (assignment != NULL);
}

const HostStatus *host_current_status(const Host *host) {
    static const HostStatus empty;
    return status_is_current(&host->status, host->spec.assignment) ? &host->status : &empty;
}

const Condition *host_current_condition(const Host *host, const char *type) {
    return conditions_find(&host_current_status(host)->conditions, type);
}

char *host_dependent_name(const char *host_name) {
    return xasprintf(HOST_DEPENDENT_PREFIX "%s", host_name);
}

char *host_provider_id(const ObjectMeta *host) {
    return xasprintf("ferrule://%s/%s", host->namespace, host->name);
}

char *host_assignment_key(const Host *host) {
    return host->spec.assignment ? xasprintf("%s/%s", host->meta.name, host->spec.assignment->id) : NULL;
}

bool host_name_is_valid(const char *name) {
    /* The dependents' names must be valid too. */
    AUTO(free) char *dependent = host_dependent_name(name ?: "");
    return text_is_dns_subdomain(name ?: "") && text_is_dns_subdomain(dependent);
}

bool host_name_is_default(const char *name) {
    AUTO(free) char *first = text_lower(xstrndup(name ?: "", strcspn(name ?: "", ".")));
    static const char *const defaults[] = {"", "(none)", "localhost", "localhost4", "localhost6"};
    FOR_EACH_IN_ARRAY(word, defaults)
        if (streq(first, *word))
            return true;
    return false;
}

int64_t host_seconds_until_key_is_overdue(const Host *host, Timestamp now) {
    if (host->spec.user || host->enrollment || host->status.phase || !meta_label(&host->meta, LABEL_TOKEN))
        return 0;
    int64_t age = now.seconds - host->meta.created.seconds; /* below 0 if our clock is behind the API server's */
    return llabs(age) < KEY_WRITE_SECONDS ? KEY_WRITE_SECONDS - age : 0;
}
