#include "controller/link/node_labels.h"

#include "lib/api/names.h"
#include "lib/base/text.h"

static StringList list_own_keys(const Host *host) {
    return string_list_split(meta_annotation(&host->meta, ANNOTATION_NODE_LABELS), ",");
}

static const char *wanted_value(const Host *host, const StringList *keys, const char *key) {
    return string_list_contains(keys, key) ? meta_label(&host->meta, key) : NULL;
}

/* A key is ours from before its label is set until after it is seen to be gone. */
static StringList list_next_keys(const Host *host, const Node *node, const StringList *keys) {
    AUTO(string_list_clear) StringList own = list_own_keys(host);
    StringList next = {0};
    FOR_EACH(key, &own)
        if (meta_label(&node->meta, *key))
            string_list_add(&next, *key);
    FOR_EACH(key, keys)
        if (meta_label(&host->meta, *key) && !meta_label(&node->meta, *key))
            string_list_add(&next, *key);
    string_list_sort(&next);
    return next;
}

void node_labels_plan(Plan *plan, const LinkView *view, const Node *node, const StringList *keys) {
    const Host *host = view->host;
    AUTO(string_list_clear) StringList own = list_next_keys(host, node, keys);
    AUTO(free) char *note = own.count > 0 ? string_list_join(&own, ",") : NULL;
    json_t *host_patch = json_object(), *node_patch = json_object();
    if (!streq(note, meta_annotation(&host->meta, ANNOTATION_NODE_LABELS)))
        kube_object_set_annotation(host_patch, ANNOTATION_NODE_LABELS, note);
    FOR_EACH(key, &own)
        if (!streq(wanted_value(host, keys, *key), meta_label(&node->meta, *key)))
            kube_object_set_label(node_patch, *key, wanted_value(host, keys, *key));
    plan_patch(plan, &host_kind, &host->meta, host_patch);
    plan_step_set_workload(plan_patch(plan, &node_kind, &node->meta, node_patch), view->workload);
}

char *node_labels_find_conflicts(const Host *host, const Node *node, const StringList *keys) {
    AUTO(string_list_clear) StringList own = list_own_keys(host), conflicts = {0};
    for (size_t i = 0; keys && i < keys->count; i++) {
        const char *key = keys->items[i], *wanted = meta_label(&host->meta, key),
                   *present = meta_label(&node->meta, key);
        if (wanted && present && !streq(wanted, present) && !string_list_contains(&own, key))
            string_list_add(&conflicts, key);
    }
    return conflicts.count > 0 ? string_list_join(&conflicts, ", ") : NULL;
}
