#include "lib/kube/meta.h"

#include <ctype.h>

#include "lib/base/text.h"

#define MAX_LABEL_VALUE_BYTES 63

/* clang-format off */
DEFINE_SCHEMA(owner_reference_schema, OwnerReference,
    FIELD(OwnerReference, api_version, "apiVersion"),
    FIELD(OwnerReference, kind, "kind"),
    FIELD(OwnerReference, name, "name"),
    FIELD_UNIQUE(OwnerReference, uid, "uid"),
    FIELD(OwnerReference, controller, "controller"),
    FIELD(OwnerReference, block_owner_deletion, "blockOwnerDeletion"));

DEFINE_SCHEMA(object_meta_schema, ObjectMeta,
    FIELD(ObjectMeta, name, "name"),
    FIELD(ObjectMeta, namespace, "namespace"),
    FIELD_UNIQUE(ObjectMeta, uid, "uid"),
    FIELD_UNIQUE(ObjectMeta, resource_version, "resourceVersion"),
    FIELD(ObjectMeta, generation, "generation"),
    FIELD(ObjectMeta, created, "creationTimestamp"),
    FIELD(ObjectMeta, deleted, "deletionTimestamp"),
    FIELD(ObjectMeta, labels, "labels"),
    FIELD(ObjectMeta, annotations, "annotations"),
    FIELD(ObjectMeta, finalizers, "finalizers"),
    FIELD_LIST(ObjectMeta, owners, "ownerReferences", owner_reference_schema));

DEFINE_SCHEMA(bare_object_schema, ObjectMeta,
    {"metadata", FIELD_TYPE_STRUCT, 0, .schema = &object_meta_schema});
/* clang-format on */

const char *meta_label(const ObjectMeta *meta, const char *key) {
    return string_map_get(&meta->labels, key);
}

const char *meta_annotation(const ObjectMeta *meta, const char *key) {
    return string_map_get(&meta->annotations, key);
}

bool meta_is_deleting(const ObjectMeta *meta) {
    return meta->deleted.seconds != 0;
}

const OwnerReference *meta_find_owner(const ObjectMeta *meta, const char *group, const char *kind) {
    FOR_EACH(owner, &meta->owners) {
        const char *version = text_after_prefix(owner->api_version, group);
        if (streq(owner->kind, kind) && version && version[0] == '/')
            return owner;
    }
    return NULL;
}

const OwnerReference *meta_find_controller(const ObjectMeta *meta) {
    FOR_EACH(owner, &meta->owners)
        if (owner->controller)
            return owner;
    return NULL;
}

char *kube_key(const char *namespace, const char *name) {
    return text_is_empty(namespace) ? xstrdup(name) : xasprintf("%s/%s", namespace, name);
}

json_t *kube_object_new(const KubeKind *kind, const char *namespace, const char *name) {
    return json_pack("{s:s, s:s, s:{s:s*, s:s*}}", "apiVersion", kind->api_version, "kind", kind->name, "metadata",
                     "name", name, "namespace", namespace);
}

static void set_in_map(json_t *object, const char *path, const char *key, const char *value) {
    if (!json_at(object, path))
        json_put_at(object, path, json_object());
    json_object_set_new(json_at(object, path), key, value ? json_string(value) : json_null());
}

void kube_object_set_label(json_t *object, const char *key, const char *value) {
    set_in_map(object, "metadata.labels", key, value);
}

void kube_object_set_annotation(json_t *object, const char *key, const char *value) {
    set_in_map(object, "metadata.annotations", key, value);
}

json_t *kube_owner_reference(const KubeKind *kind, const ObjectMeta *owner, bool controller) {
    return json_pack("{s:s, s:s, s:s, s:s, s:o*}", "apiVersion", kind->api_version, "kind", kind->name, "name",
                     owner->name, "uid", owner->uid, "controller", controller ? json_true() : NULL);
}

json_t *kube_finalizer_patch(const ObjectMeta *meta, const char *finalizer, bool wanted) {
    if (string_list_contains(&meta->finalizers, finalizer) == wanted)
        return NULL;
    json_t *finalizers = json_array();
    FOR_EACH(other, &meta->finalizers)
        if (!streq(*other, finalizer))
            json_array_append_new(finalizers, json_string(*other));
    if (wanted)
        json_array_append_new(finalizers, json_string(finalizer));
    return json_pack("{s:{s:o}}", "metadata", "finalizers", finalizers);
}

char *kube_label_value(const char *text) {
    char value[MAX_LABEL_VALUE_BYTES];
    size_t length = 0;
    for (; text && *text && length < sizeof value; text++) {
        bool inside_word = length > 0 && isalnum((unsigned char)value[length - 1]);
        if (isalnum((unsigned char)*text) || (inside_word && strchr("._", *text) && isalnum((unsigned char)text[1])))
            value[length++] = *text;
        else if (inside_word)
            value[length++] = '-';
    }
    if (length > 0 && !isalnum((unsigned char)value[length - 1]))
        length--;
    return length > 0 ? xstrndup(value, length) : NULL;
}
