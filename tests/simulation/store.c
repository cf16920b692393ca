#include "tests/simulation/store.h"

#include <inttypes.h>

#include "lib/api/host.h"
#include "lib/api/node.h"
#include "lib/api/rbac.h"
#include "lib/base/text.h"
#include "tests/simulation/sabotage.h"

/* Above the versions of any backup that an earlier history has made. */
#define VERSION_AFTER_RESTORE 1000

static StoredList objects;
static StoreObserver on_write;
static uint64_t version;

void store_observe(StoreObserver observer) {
    on_write = observer;
}

const StoredList *store_objects(void) {
    return &objects;
}

uint64_t store_version(void) {
    return version;
}

static Stored *find(const KubeKind *kind, const char *name) {
    FOR_EACH(stored, &objects)
        if (stored->kind == kind && streq(stored->name, name))
            return stored;
    return NULL;
}

json_t *store_get(const KubeKind *kind, const char *name) {
    const Stored *stored = find(kind, name);
    return stored ? stored->json : NULL;
}

/* RFC 7386, into a new value. */
static json_t *merge(json_t *target, json_t *patch) {
    if (!json_is_object(patch))
        return json_incref(patch);
    json_t *result = json_is_object(target) ? json_copy(target) : json_object();
    const char *key;
    json_t *value;
    json_object_foreach(patch, key, value) {
        if (json_is_null(value))
            json_object_del(result, key);
        else
            json_object_set_new_nocheck(result, key, merge(json_object_get(result, key), value));
    }
    return result;
}

static bool same_at(const json_t *a, const json_t *b, const char *path) {
    return json_at(a, path) == json_at(b, path) || json_equal(json_at(a, path), json_at(b, path));
}

/* The CEL rules of crds/ferrulehosts.yaml. */
static bool assignment_may_become(json_t *before, json_t *after) {
    if (!before || before == after)
        return true;
    if (!after)
        return json_object_get(before, "release");
    json_auto_t *changeable = json_pack("{s:n, s:n}", "bootstrap", "release");
    json_auto_t *fixed_before = merge(before, changeable), *fixed_after = merge(after, changeable);
    return json_equal(fixed_before, fixed_after) &&
           (!json_object_get(after, "bootstrap") || same_at(before, after, "bootstrap")) &&
           (!json_object_get(before, "release") || same_at(before, after, "release"));
}

/* Takes `after`, whose top level nothing else refers to yet. */
static void commit(const KubeKind *kind, Stored *stored, json_t *after, bool gone) {
    json_auto_t *before = stored ? stored->json : NULL;
    json_t *meta = json_copy(json_object_get(after, "metadata"));
    json_object_set_new(after, "metadata", meta);
    json_object_set_new(meta, "resourceVersion", json_sprintf("%" PRIu64, ++version));
    if (!before)
        json_object_set_new(meta, "uid", json_sprintf("uid-%" PRIu64, version));
    if (!before && kind == &node_kind) {
        AUTO(free) char *now = timestamp_format(timestamp_now());
        json_object_set_new(meta, "creationTimestamp", json_string(now));
    }
    if (!before || !same_at(before, after, "spec") || !same_at(before, after, "metadata.deletionTimestamp"))
        json_object_set_new(meta, "generation",
                            json_integer(json_integer_value(json_at(before, "metadata.generation")) + 1));

    const Stored changed = {kind, json_text_at(meta, "name"), after};
    if (gone)
        LIST_DELETE(&objects, (size_t)(stored - objects.items));
    else
        *(stored ?: LIST_APPEND(&objects)) = changed;
    on_write(&changed, before, gone);
    if (gone)
        json_decref(after);
}

int store_create(const KubeKind *kind, json_t *object) {
    json_auto_t *owned = object;
    if (find(kind, json_text_at(object, "metadata.name")))
        return 409;
    commit(kind, NULL, json_copy(object), false);
    return 201;
}

static bool has_finalizers(const json_t *object) {
    return json_array_size(json_at(object, "metadata.finalizers")) > 0;
}

int store_patch(const KubeKind *kind, const char *name, const char *subresource, json_t *patch) {
    json_auto_t *owned = patch;
    Stored *stored = find(kind, name);
    if (!stored)
        return 404;
    if (json_at(patch, "metadata.resourceVersion") && !same_at(patch, stored->json, "metadata.resourceVersion") &&
        sabotage != SABOTAGE_RESOURCE_VERSIONS)
        return 409;

    json_auto_t *allowed = json_copy(patch);
    json_object_del(allowed, subresource ? "metadata" : "status");
    if (subresource)
        json_object_del(allowed, "spec");
    if (sabotage == SABOTAGE_KEPT_DISKS)
        json_object_del(json_object_get(allowed, "spec"), "keptDisks");
    json_auto_t *after = merge(stored->json, allowed);
    if (kind == &host_kind &&
        !assignment_may_become(json_at(stored->json, "spec.assignment"), json_at(after, "spec.assignment")))
        return 422;
    if (json_at(after, "spec.reservation") && !json_at(after, "spec.reservation.group"))
        return 422;
    if (json_equal(after, stored->json))
        return 200;
    bool gone = json_at(after, "metadata.deletionTimestamp") && !has_finalizers(after);
    commit(kind, stored, TAKE(after), gone);
    return 200;
}

int store_patch_node_status(const char *name, json_t *patch) {
    json_t *given = json_array_get(json_at(patch, "status.conditions"), 0), *conditions = json_array(), *kept;
    size_t index;
    bool is_new = true;
    json_array_foreach(json_at(store_get(&node_kind, name), "status.conditions"), index, kept) {
        bool is_replaced = same_at(kept, given, "type");
        json_array_append(conditions, is_replaced ? given : kept);
        is_new &= !is_replaced;
    }
    if (is_new)
        json_array_append(conditions, given);
    json_auto_t *owned = patch, *change = json_pack("{s:{s:o}}", "status", "conditions", conditions);
    return store_patch(&node_kind, name, "status", merge(patch, change));
}

int store_replace_status(const KubeKind *kind, const char *name, json_t *status) {
    json_auto_t *owned = status;
    Stored *stored = find(kind, name);
    if (!stored)
        return 404;
    if (!json_equal(status, json_at(stored->json, "status"))) {
        json_t *after = json_copy(stored->json);
        json_object_set(after, "status", status);
        commit(kind, stored, after, false);
    }
    return 200;
}

int store_set(const KubeKind *kind, const char *name, const char *path, json_t *value) {
    json_t *patch = json_object();
    json_put_at(patch, path, value);
    return store_patch(kind, name, json_object_get(patch, "status") ? "status" : NULL, patch);
}

int store_delete(const KubeKind *kind, const char *name, const char *uid) {
    Stored *stored = find(kind, name);
    if (!stored)
        return 404;
    if (uid && !streq(uid, json_text_at(stored->json, "metadata.uid")))
        return 409;
    if (!has_finalizers(stored->json)) {
        commit(kind, stored, json_copy(stored->json), true);
    } else if (!json_at(stored->json, "metadata.deletionTimestamp")) {
        AUTO(free) char *now = timestamp_format(timestamp_now());
        store_set(kind, name, "metadata.deletionTimestamp", json_string(now));
    }
    return 200;
}

static bool names_first(const json_t *list, const char *text) {
    return streq(json_string_value(json_array_get(list, 0)), text);
}

bool store_allows_secret(const char *user, const char *secret) {
    FOR_EACH(binding, &objects) {
        if (binding->kind != &role_binding_kind ||
            !streq(json_text_at(json_array_get(json_at(binding->json, "subjects"), 0), "name"), user))
            continue;
        size_t index;
        const json_t *rule;
        json_array_foreach(json_at(store_get(&role_kind, json_text_at(binding->json, "roleRef.name")), "rules"), index,
                           rule)
            if (names_first(json_at(rule, "resources"), "secrets") &&
                names_first(json_at(rule, "resourceNames"), secret))
                return true;
    }
    return !user;
}

static void add_copies(StoredList *to, const StoredList *from, bool nodes) {
    FOR_EACH(stored, from)
        if ((stored->kind == &node_kind) == nodes)
            *LIST_APPEND(to) = (Stored){stored->kind, stored->name, json_incref(stored->json)};
}

StoredList store_back_up(void) {
    StoredList backup = {0};
    add_copies(&backup, &objects, false);
    return backup;
}

void store_restore(const StoredList *backup) {
    StoredList lost = TAKE(objects);
    add_copies(&objects, backup, false);
    add_copies(&objects, &lost, true);
    stored_list_clear(&lost);
    version += VERSION_AFTER_RESTORE;
}

void stored_list_clear(StoredList *list) {
    FOR_EACH(stored, list)
        json_decref(stored->json);
    free(TAKE(*list).items);
}

void store_clear(void) {
    stored_list_clear(&objects);
    version = 0;
}
