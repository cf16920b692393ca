/* What all Kubernetes objects share: a kind, and metadata. */
#pragma once

#include "lib/base/schema.h"

/* One of our views of a resource. Its struct starts with an ObjectMeta, and holds only the fields that we read. */
typedef struct KubeKind {
    const char *api_version; /* "v1", "GROUP/VERSION" */
    const char *name;
    const char *plural;
    bool namespaced;
    const Schema *schema;
    bool metadata_only;                    /* lists and watches ask the server for nothing else */
    void (*compact)(void *object);         /* drops what is not worth caching; may be NULL */
    bool (*is_wanted)(const void *object); /* in a cache; NULL: all are */
} KubeKind;

typedef struct OwnerReference {
    char *api_version;
    char *kind;
    char *name;
    char *uid;
    bool controller;
    bool block_owner_deletion;
} OwnerReference;
DECLARE_SCHEMA(owner_reference, OwnerReference)

typedef struct ObjectMeta {
    char *name;
    char *namespace;
    char *uid;
    char *resource_version;
    int64_t generation;
    Timestamp created;
    Timestamp deleted;
    StringMap labels;
    StringMap annotations;
    StringList finalizers;
    LIST_OF(OwnerReference) owners;
    bool is_cut; /* in a cache: a field of the object was past the limits, and has lost entries */
} ObjectMeta;
DECLARE_SCHEMA(object_meta, ObjectMeta)

/* For kinds whose struct is a bare ObjectMeta. */
extern const Schema bare_object_schema;

#define FIELD_META(type) FIELD_STRUCT(type, meta, "metadata", object_meta_schema)

const char *meta_label(const ObjectMeta *meta, const char *key);
const char *meta_annotation(const ObjectMeta *meta, const char *key);
bool meta_is_deleting(const ObjectMeta *meta);
/* The first owner of that kind in that API group, or NULL. */
const OwnerReference *meta_find_owner(const ObjectMeta *meta, const char *group, const char *kind);
const OwnerReference *meta_find_controller(const ObjectMeta *meta);

/* "NAMESPACE/NAME", or "NAME" if there is no namespace; allocated. */
char *kube_key(const char *namespace, const char *name);

/* {apiVersion, kind, metadata: {name, namespace}} */
json_t *kube_object_new(const KubeKind *kind, const char *namespace, const char *name);
/* For a new object or a merge patch, in which a NULL value removes the key. */
void kube_object_set_label(json_t *object, const char *key, const char *value);
void kube_object_set_annotation(json_t *object, const char *key, const char *value);
/* An entry for metadata.ownerReferences. */
json_t *kube_owner_reference(const KubeKind *kind, const ObjectMeta *owner, bool controller);
/* The merge patch that adds a finalizer or removes it; NULL if there is nothing to do. */
json_t *kube_finalizer_patch(const ObjectMeta *meta, const char *finalizer, bool wanted);

/* The nearest valid label value ("Dell Inc." gives "Dell-Inc"), or NULL if nothing is left; allocated. */
char *kube_label_value(const char *text);
