/* CertificateSigningRequest, as hosts file it and the controller answers it. */
#pragma once

#include "lib/api/host.h"
#include "lib/api/host_key.h"

#define CSR_SIGNER "kubernetes.io/kube-apiserver-client"

#define CSR_CONDITION_APPROVED "Approved"
#define CSR_CONDITION_DENIED "Denied"
#define CSR_CONDITION_FAILED "Failed"
/* Ours: why there is no answer yet; and, as the message, the name of the host that the key is approved for. */
#define CSR_CONDITION_WAITING "FerruleWaiting"
#define CSR_CONDITION_HOST "FerruleHost"

/* What a host says of itself, in annotations. None of it is proved. */
typedef struct HostClaim {
    char *namespace;
    char *name;
    char *vendor;
    char *product;
    char *serial;
    StringList macs;
    bool returning;   /* its access was taken away, so it does not want to be approved unseen */
    bool withdrawing; /* it has turned to another cluster or namespace, and takes its requests here back */
} HostClaim;
DECLARE_SCHEMA(host_claim, HostClaim)

typedef struct Csr {
    ObjectMeta meta;
    char *signer;
    char *requester; /* these three are filled in by the API server */
    char *requester_uid;
    StringList requester_groups;
    StringList usages;
    char *request; /* these two are in base64 */
    char *certificate;
    ConditionList conditions;

    /* In a cache, these take the place of the annotations and of the two long texts, if csr_is_open(). */
    HostClaim claim;
    RequestFault fault;
    char *user;
} Csr;
DECLARE_SCHEMA(csr, Csr)
extern const KubeKind csr_kind;

/* Whether it was filed with an enrollment token or a host's certificate, and has had no answer. */
bool csr_is_open(const Csr *csr);

json_t *csr_new(const char *name, const char *request_pem, int64_t lifetime_seconds, const HostClaim *claim);
