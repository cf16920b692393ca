#include "lib/kube/blocking.h"

#include "lib/base/text.h"

typedef struct BlockingResult {
    int result;
    json_t **body;
    json_t *items;
    Error *error;
} BlockingResult;

static int status_to_errno(int status) {
    switch (status) {
    case 404:
        return ENOENT;
    case 409:
        return EEXIST;
    case 401:
    case 403:
        return EACCES;
    case 400:
    case 422:
        return EINVAL;
    default:
        return EIO;
    }
}

static void on_reply(const KubeReply *reply, void *userdata) {
    BlockingResult *outcome = userdata;
    if (reply->problem)
        outcome->result = error_set(outcome->error, status_to_errno(reply->status), "%s", reply->problem);
    else if (outcome->body)
        *outcome->body = json_incref(reply->body);
}

static int await_reply(KubeClient *client, KubeCall **call, const BlockingResult *outcome) {
    while (*call) {
        int r = sd_event_run(kube_client_loop(client), UINT64_MAX);
        if (r < 0) {
            kube_cancel(call);
            return error_set_errno(outcome->error, r, "the event loop has stopped");
        }
    }
    return outcome->result;
}

int kube_request(KubeClient *client, const KubeRequest *request, json_t **ret, Error *error) {
    BlockingResult outcome = {.body = ret, .error = error};
    KubeCall *call = NULL;
    kube_send(client, request, &call, on_reply, &outcome);
    return await_reply(client, &call, &outcome);
}

static bool on_item(json_t *item, void *userdata) {
    const BlockingResult *outcome = userdata;
    json_array_append(outcome->items, item);
    return true;
}

int kube_list(KubeClient *client, const KubeScope *scope, json_t **ret, Error *error) {
    json_auto_t *objects = json_array();
    AUTO(free) char *continue_token = NULL;
    do {
        json_auto_t *page = NULL;
        BlockingResult outcome = {.body = &page, .items = objects, .error = error};
        KubeCall *call = NULL;
        kube_request_page(client, scope, continue_token, (KubeStream){.on_item = on_item, on_reply, &outcome}, &call);
        int r = await_reply(client, &call, &outcome);
        if (r < 0)
            return r;
        string_set(&continue_token, json_text_at(page, "metadata.continue"));
    } while (!text_is_empty(continue_token));
    *ret = TAKE(objects);
    return 0;
}
