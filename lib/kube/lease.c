#include "lib/kube/lease.h"

#include "lib/base/text.h"

#define MAX_HOLDER_BYTES 512 /* the API server sets no limit, and a host writes it */

/* clang-format off */
DEFINE_SCHEMA(lease_schema, Lease,
    FIELD_META(Lease),
    FIELD(Lease, holder, "spec.holderIdentity"),
    FIELD_UNIQUE(Lease, renew_time, "spec.renewTime"),
    FIELD(Lease, duration_seconds, "spec.leaseDurationSeconds"),
    FIELD(Lease, transitions, "spec.leaseTransitions"));
/* clang-format on */

static void compact_lease(void *object) {
    Lease *lease = object;
    if (lease->holder && strlen(lease->holder) > MAX_HOLDER_BYTES)
        string_take(&lease->holder, text_clean_line(lease->holder, MAX_HOLDER_BYTES));
}

const KubeKind lease_kind = {
    "coordination.k8s.io/v1", "Lease", "leases", .namespaced = true, .schema = &lease_schema, .compact = compact_lease,
};

json_t *lease_renewal(const char *holder, int64_t duration_seconds) {
    AUTO(free) char *now = clock_format_micro(clock_wall());
    return json_pack("{s:{s:s, s:s, s:I}}", "spec", "holderIdentity", holder, "renewTime", now, "leaseDurationSeconds",
                     (json_int_t)duration_seconds);
}
