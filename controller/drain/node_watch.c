#include "controller/drain/node_watch.h"

#include "lib/base/text.h"

enum {
    PODS,
    ATTACHMENTS,
    VOLUMES,
    CACHE_COUNT
};

struct NodeWatch {
    char *node_name;
    Reconciler *reconciler;
    char *namespace;
    char *name;
    KubeCache *caches[CACHE_COUNT];
};

static void on_change(UNUSED const void *before, UNUSED const void *after, void *userdata) {
    NodeWatch *watch = userdata;
    reconciler_enqueue(watch->reconciler, watch->namespace, watch->name);
}

NodeWatch *node_watch_new(KubeClient *client, const char *node_name, bool with_volumes, Reconciler *reconciler,
                          const ObjectMeta *object) {
    AUTO(free) char *on_node = xasprintf("spec.nodeName=%s", node_name);
    const KubeScope scopes[CACHE_COUNT] = {
        [PODS] = {&pod_kind, .field_selector = on_node},
        [ATTACHMENTS] = {&volume_attachment_kind},
        [VOLUMES] = {&persistent_volume_kind},
    };
    NodeWatch *watch = NEW(NodeWatch);
    *watch = (NodeWatch){xstrdup(node_name), reconciler, xstrdup(object->namespace), xstrdup(object->name)};
    for (int i = 0; i < (with_volumes ? CACHE_COUNT : PODS + 1); i++) {
        watch->caches[i] = kube_cache_new(client, &scopes[i]);
        kube_cache_subscribe(watch->caches[i], on_change, watch);
    }
    return watch;
}

bool node_watch_is_of(const NodeWatch *watch, const char *node_name) {
    return streq(watch->node_name, node_name);
}

static char *index_all(UNUSED const void *object) {
    return xstrdup("all");
}

static char *index_attachment_by_node(const void *attachment) {
    return xstrdup(((const VolumeAttachment *)attachment)->node_name);
}

NodeContents node_watch_contents(NodeWatch *watch) {
    FOR_EACH_IN_ARRAY(cache, watch->caches)
        if (*cache && !kube_cache_state(*cache)->live_since)
            return (NodeContents){.problem = kube_cache_state(*cache)->problem};
    NodeContents contents = {.known = true, .pods = *kube_cache_find(watch->caches[PODS], index_all, "all")};
    if (watch->caches[VOLUMES]) {
        contents.attachments = *kube_cache_find(watch->caches[ATTACHMENTS], index_attachment_by_node, watch->node_name);
        contents.volumes = *kube_cache_find(watch->caches[VOLUMES], index_all, "all");
    }
    return contents;
}

void node_watch_free(NodeWatch *watch) {
    if (!watch)
        return;
    FOR_EACH_IN_ARRAY(cache, watch->caches)
        kube_cache_free(*cache);
    free(watch->node_name);
    free(watch->namespace);
    free(watch->name);
    free(watch);
}
