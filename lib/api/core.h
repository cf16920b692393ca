/* Kubernetes' own small kinds. */
#pragma once

#include "lib/base/buffer.h"
#include "lib/kube/meta.h"

typedef struct Secret {
    ObjectMeta meta;
    StringMap data; /* in base64 */
} Secret;
DECLARE_SCHEMA(secret, Secret)
extern const KubeKind secret_kind;

/* -ENOKEY if the Secret has no such key. */
MUST_USE int secret_read(const Secret *secret, const char *key, Buffer *out, Error *error);

/* A CRD with the kind that it defines. Unlike crd_kind, this has the server send each CRD whole. */
typedef struct NamedCrd {
    ObjectMeta meta;
    char *group;
    char *kind; /* NULL until the server has accepted the name */
} NamedCrd;
extern const KubeKind named_crd_kind;

/* The struct of each is a bare ObjectMeta. */
extern const KubeKind namespace_kind;
extern const KubeKind service_account_kind;
extern const KubeKind crd_kind;
