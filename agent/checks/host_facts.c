#include "agent/checks/host_facts.h"

/* clang-format off */
DEFINE_SCHEMA(host_facts_schema, HostFacts,
    FIELD(HostFacts, name, "name"),
    FIELD(HostFacts, pinned_hostname, "pinnedHostname"),
    FIELD(HostFacts, ignore_checks, "ignoreChecks"),
    FIELD(HostFacts, accepted_hardware, "acceptedHardware"),
    FIELD_POINTER(HostFacts, assignment, "assignment", assignment_schema),
    FIELD(HostFacts, assigned, "assigned"),
    FIELD(HostFacts, joined, "joined"),
    FIELD(HostFacts, clock_skew_seconds, "clockSkewSeconds"));
/* clang-format on */
