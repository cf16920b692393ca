/* Follows a set of objects for ever: a list, then a watch from its version. A watch that ends goes on from where it
 * was, if the server confirms at once that it has that history; else there is another list, after a backoff.
 * Most users want the cache that is built on this. */
#pragma once

#include "lib/kube/client.h"

/* All but the kind may be NULL. The kind must outlive its users; the strings are copied. */
typedef struct KubeScope {
    const KubeKind *kind;
    const char *namespace;
    const char *name; /* one object, in the form that a Role with resourceNames allows */
    const char *label_selector;
    const char *field_selector;
    bool struct_only; /* only what the kind's struct holds is read */
    /* Lists come from the API server's own cache, at a fraction of the cost. The first may then be as far behind as a
     * watch can be; none is older than what was seen before it. */
    bool may_lag;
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

/* Must not free or restart the watch, but may refuse it. */
typedef void (*KubeWatchHandler)(const KubeWatchEvent *event, void *userdata);

typedef struct KubeWatch KubeWatch;

KubeWatch *kube_watch_new(KubeClient *client, const KubeScope *scope, KubeWatchHandler handler, void *userdata);
/* Lists again now, whatever the backoff. */
void kube_watch_restart(KubeWatch *watch);
/* From its handler: the watch fails with that static text, and lists again after a backoff. */
void kube_watch_refuse(KubeWatch *watch, const char *problem);
/* Says that a change is on its way, so that a watch that stays silent is known to be broken. */
void kube_watch_expect_change(KubeWatch *watch);
/* The resourceVersion up to which every change has been handed over; 0 during a list. */
uint64_t kube_watch_position(const KubeWatch *watch);
void kube_watch_free(KubeWatch *watch);

/* Asks for one page of the scope; `continue_token` is NULL for the first. The stream's type and limit are set here. */
void kube_request_page(KubeClient *client, const KubeScope *scope, const char *continue_token, KubeStream stream,
                       KubeCall **handle);
/* API servers give out etcd's revisions, which compare as numbers. 0 if it is none. */
uint64_t kube_version_number(const char *resource_version);
