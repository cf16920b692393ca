/* Follows a set of objects for ever: a paged list, then a watch from its version; another list after a 410; backoff
 * after a failure. Most users want the cache that is built on this. */
#pragma once

#include "lib/kube/client.h"

/* All but the kind may be NULL. The kind must outlive its users; the strings are copied. */
typedef struct KubeScope {
    const KubeKind *kind;
    const char *namespace;
    const char *name; /* one object, in the form that a Role with resourceNames allows */
    const char *label_selector;
    const char *field_selector;
    bool struct_only; /* only the kind's struct is read, so its unread lists may come empty */
} KubeScope;

typedef enum KubeWatchEventType {
    KUBE_WATCH_LIST_STARTED,
    KUBE_WATCH_LISTED, /* `object` */
    KUBE_WATCH_LIST_ENDED,
    KUBE_WATCH_OPENED,
    KUBE_WATCH_CHANGED, /* `object` */
    KUBE_WATCH_DELETED, /* `object` */
    KUBE_WATCH_FAILED,  /* `failure` */
} KubeWatchEventType;

typedef struct KubeWatchEvent {
    KubeWatchEventType type;
    json_t *object;
    const KubeReply *failure;
} KubeWatchEvent;

/* Must not free or restart the watch. */
typedef void (*KubeWatchHandler)(const KubeWatchEvent *event, void *userdata);

typedef struct KubeWatch KubeWatch;

KubeWatch *kube_watch_new(KubeClient *client, const KubeScope *scope, KubeWatchHandler handler, void *userdata);
/* Lists again now, whatever the backoff. */
void kube_watch_restart(KubeWatch *watch);
/* The resourceVersion up to which every change has been handed over; 0 during a list. */
uint64_t kube_watch_position(const KubeWatch *watch);
void kube_watch_free(KubeWatch *watch);

/* The query for one page of the scope; `continue_token` is NULL for the first. */
StringMap kube_scope_page_query(const KubeScope *scope, const char *continue_token);
/* API servers give out etcd's revisions, which compare as numbers. 0 if it is none. */
uint64_t kube_version_number(const char *resource_version);
