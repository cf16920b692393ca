#include "lib/api/core.h"

#include "lib/base/encoding.h"

DEFINE_SCHEMA(secret_schema, Secret, FIELD_META(Secret), FIELD(Secret, data, "data"));

const KubeKind secret_kind = {"v1", "Secret", "secrets", .namespaced = true, .schema = &secret_schema};

int secret_read(const Secret *secret, const char *key, Buffer *out, Error *error) {
    const char *encoded = string_map_get(&secret->data, key);
    if (!encoded)
        return error_set(error, ENOKEY, "the Secret %s has no key \"%s\"", secret->meta.name, key);
    return base64_decode(encoded, out, error);
}

const KubeKind namespace_kind = {
    "v1", "Namespace", "namespaces", .schema = &bare_object_schema, .metadata_only = true,
};

const KubeKind service_account_kind = {
    "v1", "ServiceAccount", "serviceaccounts", .namespaced = true, .schema = &bare_object_schema, .metadata_only = true,
};

const KubeKind crd_kind = {
    .api_version = "apiextensions.k8s.io/v1",
    .name = "CustomResourceDefinition",
    .plural = "customresourcedefinitions",
    .schema = &bare_object_schema,
    .metadata_only = true,
};

static DEFINE_SCHEMA(named_crd_schema, NamedCrd, FIELD_META(NamedCrd), FIELD(NamedCrd, group, "spec.group"),
                     FIELD(NamedCrd, kind, "status.acceptedNames.kind"));

const KubeKind named_crd_kind = {
    "apiextensions.k8s.io/v1",
    "CustomResourceDefinition",
    "customresourcedefinitions",
    .schema = &named_crd_schema,
};
