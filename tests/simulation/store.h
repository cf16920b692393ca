/* The model of the API server's storage: resourceVersions, UIDs, generations, the status subresource, finalizers, the
 * CRD's rules on an assignment, and the Role that opens a Secret. There is one namespace, and all Nodes are the
 * workload cluster's. A stored object never changes, so versions share what they have in common. */
#pragma once

#include "lib/kube/client.h"

#define NAMESPACE "metal"
#define CLUSTER "prod"

typedef struct Stored {
    const KubeKind *kind;
    const char *name; /* inside `json` */
    json_t *json;
} Stored;
typedef LIST_OF(Stored) StoredList;

/* Called after each write. `before` is NULL for a new object. */
typedef void (*StoreObserver)(const Stored *changed, const json_t *before, bool gone);
void store_observe(StoreObserver observer);

/* These are borrowed until the next write. */
const StoredList *store_objects(void);
json_t *store_get(const KubeKind *kind, const char *name);
uint64_t store_version(void);

/* Each returns an HTTP status, and takes its JSON. A patch that has a resourceVersion is on condition of it. */
int store_create(const KubeKind *kind, json_t *object);
int store_patch(const KubeKind *kind, const char *name, const char *subresource, json_t *patch);
/* A strategic merge: conditions of other types stay. */
int store_patch_node_status(const char *name, json_t *patch);
int store_replace_status(const KubeKind *kind, const char *name, json_t *status);
int store_delete(const KubeKind *kind, const char *name, const char *uid);
/* A patch of one field. */
int store_set(const KubeKind *kind, const char *name, const char *path, json_t *value);

/* `user` is NULL for the controller, which may read any. */
bool store_allows_secret(const char *user, const char *secret);

StoredList store_back_up(void);
/* As `etcdutl snapshot restore --bump-revision` does, to all but the Nodes. No watch is told. */
void store_restore(const StoredList *backup);
void store_clear(void);
void stored_list_clear(StoredList *list);
