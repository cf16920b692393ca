/* What the Kubernetes client reads. */
#include "lib/api/node.h"
#include "lib/base/text.h"
#include "lib/kube/body.h"
#include "lib/kube/config.h"
#include "tests/fuzz/targets.h"

void fuzz_kubeconfig(const char *data, size_t size) {
    Error error = {0};
    AUTO(kube_config_clear) KubeConfig config = {0};
    int r = kube_config_parse_untrusted("kubeconfig", data, size, &config, &error);
    require_explained(r, &error);
    if (r < 0)
        return;
    require(!config.exec && !config.token_file && !config.certificate_file && !config.key_file);
    require(text_after_prefix(config.server, "https://") && !strpbrk(config.server, "\r\n"));
    require(!config.token || !strpbrk(config.token, "\r\n"));
    require(text_is_dns_label(config.namespace));
}

static bool note_item(json_t *item, void *userdata) {
    json_array_append(userdata, item);
    return true;
}

/* The items, and then the document or the problem. */
static json_t *read_in_pieces(KubeBodyType type, const Schema *schema, const char *data, size_t size, size_t piece) {
    json_t *found = json_array();
    AUTO(kube_body_clear) KubeBody body;
    kube_body_init(&body, type, schema, note_item, found);
    for (size_t at = 0; at < size; at += piece)
        kube_body_feed(&body, data + at, piece < size - at ? piece : size - at);
    json_array_append_new(found, json_string(kube_body_problem(&body)) ?: json_incref(body.document));
    return found;
}

/* Of valid JSON, a struct gets the same with the sieve as without. */
static void compare_with_jansson(const char *data, size_t size) {
    json_auto_t *all = json_loadb(data, size, JSON_ALLOW_NUL, NULL);
    json_auto_t *found = read_in_pieces(KUBE_BODY_OBJECT, &node_schema, data, size, size);
    const json_t *kept = json_array_get(found, 0);
    if (!json_is_object(all) || memchr(data, '\\', size) || json_object_get(kept, KUBE_CUT_FIELD_KEY) ||
        text_after_prefix(json_string_value(kept), "nested deeper"))
        return;
    AUTO(node_clear) Node from_all = {0}, from_kept = {0};
    require(schema_decode(&node_schema, all, &from_all, NULL) == schema_decode(&node_schema, kept, &from_kept, NULL));
    require(schema_equal(&node_schema, &from_all, &from_kept));
}

void fuzz_watch(const char *data, size_t size) {
    for (KubeBodyType type = KUBE_BODY_OBJECT; type <= KUBE_BODY_EVENTS; type++) {
        const Schema *schema = size % 2 ? &node_schema : NULL;
        json_auto_t *whole = read_in_pieces(type, schema, data, size, size);
        json_auto_t *cut_up = read_in_pieces(type, schema, data, size, size % 13 + 1);
        require(json_equal(whole, cut_up));
    }
    compare_with_jansson(data, size);
}
