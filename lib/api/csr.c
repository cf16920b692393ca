#include "lib/api/csr.h"

#include "lib/api/enrollment_token.h"
#include "lib/api/names.h"
#include "lib/base/encoding.h"
#include "lib/base/text.h"

#define ANNOTATION_VENDOR FERRULE_PREFIX "vendor"
#define ANNOTATION_PRODUCT FERRULE_PREFIX "product"
#define ANNOTATION_SERIAL FERRULE_PREFIX "serial"
#define ANNOTATION_MACS FERRULE_PREFIX "macs"
#define ANNOTATION_WITHDRAWING FERRULE_PREFIX "withdrawing"
#define ANNOTATION_RETURNING FERRULE_PREFIX "returning"

/* The first two are the limits of a FerruleHost's status.enrollment. */
#define MAX_VALUE_BYTES 128
#define MAX_MACS 64
#define MAX_NAME_BYTES 512
#define MAX_REQUEST_BYTES 8192

/* clang-format off */
DEFINE_SCHEMA(host_claim_schema, HostClaim,
    FIELD(HostClaim, namespace, "namespace"),
    FIELD(HostClaim, name, "name"),
    FIELD(HostClaim, vendor, "vendor"),
    FIELD(HostClaim, product, "product"),
    FIELD(HostClaim, serial, "serial"),
    FIELD(HostClaim, macs, "macs"),
    FIELD(HostClaim, returning, "returning"),
    FIELD(HostClaim, withdrawing, "withdrawing"));

DEFINE_SCHEMA(csr_schema, Csr,
    FIELD_META(Csr),
    FIELD(Csr, signer, "spec.signerName"),
    FIELD(Csr, requester, "spec.username"),
    FIELD(Csr, requester_uid, "spec.uid"),
    FIELD(Csr, requester_groups, "spec.groups"),
    FIELD(Csr, usages, "spec.usages"),
    FIELD(Csr, request, "spec.request"),
    FIELD(Csr, certificate, "status.certificate"),
    FIELD_LIST(Csr, conditions, "status.conditions", condition_schema),
    /* No API server sends these. They are here so that they are copied and freed. */
    FIELD_STRUCT(Csr, claim, "derived.claim", host_claim_schema),
    FIELD(Csr, user, "derived.user"));
/* clang-format on */

bool csr_is_open(const Csr *csr) {
    AUTO(token_account_clear) TokenAccount account = {0};
    bool is_ours =
        token_account_from_user(csr->requester, &account) || string_list_contains(&csr->requester_groups, HOST_GROUP);
    return is_ours && streq(csr->signer, CSR_SIGNER) && !conditions_find(&csr->conditions, CSR_CONDITION_APPROVED) &&
           !conditions_find(&csr->conditions, CSR_CONDITION_DENIED) &&
           !conditions_find(&csr->conditions, CSR_CONDITION_FAILED);
}

static char *read_value(const ObjectMeta *meta, const char *key) {
    const char *value = meta_annotation(meta, key);
    return text_is_empty(value) ? NULL : text_clean_line(value, MAX_VALUE_BYTES);
}

static HostClaim read_claim(const ObjectMeta *meta) {
    HostClaim claim = {
        .vendor = read_value(meta, ANNOTATION_VENDOR),
        .product = read_value(meta, ANNOTATION_PRODUCT),
        .serial = read_value(meta, ANNOTATION_SERIAL),
        .returning = streq(meta_annotation(meta, ANNOTATION_RETURNING), "true"),
        .withdrawing = streq(meta_annotation(meta, ANNOTATION_WITHDRAWING), "true"),
    };
    AUTO(free) char *host = text_clean_line(meta_annotation(meta, ANNOTATION_HOST) ?: "", MAX_NAME_BYTES);
    const char *slash = strchr(host, '/');
    claim.namespace = xstrndup(host, slash ? (size_t)(slash - host) : 0);
    claim.name = xstrdup(slash ? slash + 1 : host);

    AUTO(string_list_clear) StringList macs = string_list_split(meta_annotation(meta, ANNOTATION_MACS), ",");
    for (size_t i = 0; i < macs.count && i < MAX_MACS; i++)
        string_list_take(&claim.macs, text_clean_line(macs.items[i], MAX_VALUE_BYTES));
    return claim;
}

static RequestFault examine_request(Csr *csr) {
    AUTO(buffer_clear) Buffer pem = {0};
    if (!csr->request || strlen(csr->request) > MAX_REQUEST_BYTES || base64_decode(csr->request, &pem, NULL) < 0 ||
        strlen(buffer_text(&pem)) != pem.size)
        return REQUEST_UNREADABLE;
    return host_key_examine_request(buffer_text(&pem), &csr->user);
}

static void compact_csr(void *object) {
    Csr *csr = object;
    if (csr_is_open(csr)) {
        csr->claim = read_claim(&csr->meta);
        csr->fault = examine_request(csr);
    }
    string_map_clear(&csr->meta.annotations);
    string_map_clear(&csr->meta.labels);
    string_list_clear(&csr->meta.finalizers);
    schema_clear_list(&owner_reference_schema, &csr->meta.owners);
    string_set(&csr->request, NULL);
    string_set(&csr->certificate, NULL);
}

static bool is_wanted(const void *csr) {
    return csr_is_open(csr);
}

const KubeKind csr_kind = {
    .api_version = "certificates.k8s.io/v1",
    .name = "CertificateSigningRequest",
    .plural = "certificatesigningrequests",
    .schema = &csr_schema,
    .compact = compact_csr,
    .is_wanted = is_wanted,
};

json_t *csr_new(const char *name, const char *request_pem, int64_t lifetime_seconds, const HostClaim *claim) {
    AUTO(free) char *host = kube_key(claim->namespace, claim->name);
    AUTO(free) char *macs = string_list_join(&claim->macs, ",");
    const char *const annotations[][2] = {
        {ANNOTATION_HOST, host},
        {ANNOTATION_VENDOR, claim->vendor},
        {ANNOTATION_PRODUCT, claim->product},
        {ANNOTATION_SERIAL, claim->serial},
        {ANNOTATION_MACS, macs},
        {ANNOTATION_RETURNING, claim->returning ? "true" : NULL},
        {ANNOTATION_WITHDRAWING, claim->withdrawing ? "true" : NULL},
    };
    json_t *csr = kube_object_new(&csr_kind, NULL, name);
    FOR_EACH_IN_ARRAY(annotation, annotations)
        if (!text_is_empty((*annotation)[1]))
            kube_object_set_annotation(csr, (*annotation)[0], (*annotation)[1]);

    AUTO(free) char *request = base64_encode(request_pem, strlen(request_pem));
    json_object_set_new(csr, "spec",
                        json_pack("{s:s, s:s, s:[s, s], s:I}", "signerName", CSR_SIGNER, "request", request, "usages",
                                  "digital signature", "client auth", "expirationSeconds",
                                  (json_int_t)lifetime_seconds));
    return csr;
}
