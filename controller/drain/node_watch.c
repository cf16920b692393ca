#include "controller/drain/node_watch.h"

#include "controller/drain/volume_watch.h"
#include "lib/base/text.h"

#define MAX_PODS 2000
#define MAX_VOLUMES 1000

struct NodeWatch {
    char *node_name;
    Reconciler *reconciler;
    char *namespace;
    char *name;
    KubeCache *pods;
    VolumeWatch *cluster_volumes;
    KubeObjects volumes; /* of the latest contents */
};

static void enqueue(void *userdata) {
    NodeWatch *watch = userdata;
    reconciler_enqueue(watch->reconciler, watch->namespace, watch->name);
}

static void on_pod(UNUSED const void *before, UNUSED const void *after, void *userdata) {
    enqueue(userdata);
}

NodeWatch *node_watch_new(const Workload *cluster, const char *node_name, Map *volume_watches, Reconciler *reconciler,
                          const ObjectMeta *object) {
    AUTO(free) char *on_node = xasprintf("spec.nodeName=%s", node_name);
    NodeWatch *watch = NEW(NodeWatch);
    *watch = (NodeWatch){xstrdup(node_name), reconciler, xstrdup(object->namespace), xstrdup(object->name)};
    watch->pods = kube_cache_new(cluster->client, &(KubeScope){&pod_kind, .field_selector = on_node});
    kube_cache_set_budget(watch->pods, cluster->budget);
    kube_cache_subscribe(watch->pods, on_pod, watch);
    if (volume_watches)
        watch->cluster_volumes =
            volume_watch_join(volume_watches, cluster, &(VolumeUser){watch->node_name, enqueue, watch});
    return watch;
}

bool node_watch_is_of(const NodeWatch *watch, const char *node_name) {
    return streq(watch->node_name, node_name);
}

static char *index_all(UNUSED const void *object) {
    return xstrdup("all");
}

static void add_volume(NodeWatch *watch, const char *name) {
    const void *volume = volume_watch_find(watch->cluster_volumes, name);
    if (volume)
        *LIST_APPEND(&watch->volumes) = volume;
}

NodeContents node_watch_contents(NodeWatch *watch, const Node *node) {
    VolumeWatch *shared = watch->cluster_volumes;
    const KubeCache *caches[] = {watch->pods, shared ? shared->attachments : NULL, shared ? shared->volumes : NULL};
    FOR_EACH_IN_ARRAY(cache, caches)
        if (*cache && !kube_cache_state(*cache)->live_since)
            return (NodeContents){.problem = kube_cache_state(*cache)->problem};
    NodeContents contents = {.known = true, .pods = *kube_cache_find(watch->pods, index_all, "all")};
    if (contents.pods.count > MAX_PODS)
        return (NodeContents){.problem = "it has more than the limit of 2,000 Pods"};
    if (!shared)
        return contents;

    contents.attachments = *volume_watch_attachments(shared, watch->node_name);
    if (contents.attachments.count > MAX_VOLUMES || node->attached_volumes.count > MAX_VOLUMES)
        return (NodeContents){.problem = "it has more than the limit of 1,000 volumes"};
    free(TAKE(watch->volumes).items);
    FOR_EACH(attached, &node->attached_volumes)
        add_volume(watch, attached->name);
    FOR_EACH(attachment, &contents.attachments)
        add_volume(watch, ((const VolumeAttachment *)*attachment)->volume_name);
    contents.volumes = watch->volumes;
    return contents;
}

void node_watch_free(NodeWatch *watch) {
    if (!watch)
        return;
    kube_cache_free(watch->pods);
    volume_watch_leave(watch->cluster_volumes, watch);
    free(watch->volumes.items);
    free(watch->node_name);
    free(watch->namespace);
    free(watch->name);
    free(watch);
}
