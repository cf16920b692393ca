#include "controller/drain/volume_watch.h"

#include "lib/api/pod.h"
#include "lib/base/text.h"

static void on_volume(UNUSED const void *before, UNUSED const void *after, void *userdata) {
    const VolumeWatch *watch = userdata;
    FOR_EACH(user, &watch->users)
        user->changed(user->userdata);
}

static void on_attachment(const void *before, const void *after, void *userdata) {
    const VolumeWatch *watch = userdata;
    const VolumeAttachment *attachment = after ?: before;
    FOR_EACH(user, &watch->users)
        if (!attachment || streq(attachment->node_name, user->node_name))
            user->changed(user->userdata);
}

static KubeCache *start_cache(VolumeWatch *watch, const Workload *workload, const KubeKind *kind,
                              KubeCacheChanged changed) {
    KubeCache *cache = kube_cache_new(workload->client, &(KubeScope){kind});
    kube_cache_set_budget(cache, workload->budget);
    kube_cache_subscribe(cache, changed, watch);
    return cache;
}

VolumeWatch *volume_watch_join(Map *all, const Workload *workload, const VolumeUser *user) {
    VolumeWatch *watch = map_get(all, workload->key);
    if (!watch) {
        watch = NEW(VolumeWatch);
        *watch = (VolumeWatch){.all = all, .key = xstrdup(workload->key)};
        watch->attachments = start_cache(watch, workload, &volume_attachment_kind, on_attachment);
        watch->volumes = start_cache(watch, workload, &persistent_volume_kind, on_volume);
        map_put(all, workload->key, watch);
    }
    *LIST_APPEND(&watch->users) = *user;
    return watch;
}

void volume_watch_leave(VolumeWatch *watch, const void *userdata) {
    if (!watch)
        return;
    for (size_t i = watch->users.count; i-- > 0;)
        if (watch->users.items[i].userdata == userdata)
            LIST_DELETE(&watch->users, i);
    if (watch->users.count > 0)
        return;
    map_remove(watch->all, watch->key);
    kube_cache_free(watch->attachments);
    kube_cache_free(watch->volumes);
    free(watch->users.items);
    free(watch->key);
    free(watch);
}

static char *index_by_node(const void *attachment) {
    return xstrdup(((const VolumeAttachment *)attachment)->node_name);
}

const KubeObjects *volume_watch_attachments(VolumeWatch *watch, const char *node_name) {
    return kube_cache_find(watch->attachments, index_by_node, node_name);
}

static char *index_by_driver_name(const void *object) {
    const PersistentVolume *volume = object;
    return volume->csi_driver ? xasprintf("kubernetes.io/csi/%s^%s", volume->csi_driver, volume->csi_handle ?: "")
                              : NULL;
}

const void *volume_watch_find(VolumeWatch *watch, const char *name) {
    const KubeObjects *by_driver = kube_cache_find(watch->volumes, index_by_driver_name, name);
    return by_driver->count > 0 ? by_driver->items[0] : kube_cache_get(watch->volumes, NULL, name);
}
