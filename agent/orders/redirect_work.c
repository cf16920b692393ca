#include "agent/orders/redirect_work.h"

#include "lib/api/core.h"
#include "lib/api/operation.h"
#include "lib/base/text.h"

static int read_kubeconfig(const json_t *body, const char *name, KubeConfig *ret, Error *error) {
    AUTO(secret_clear) Secret secret = {0};
    AUTO(buffer_clear) Buffer text = {0};
    AUTO(free) char *source = xasprintf("Secret %s", name);
    int r = schema_decode(&secret_schema, body, &secret, error);
    r = r ?: secret_read(&secret, REDIRECT_SECRET_KEY, &text, error);
    r = r ?: kube_config_parse_untrusted(source, buffer_text(&text), text.size, ret, error);
    if (r >= 0 && !text_is_dns_label(ret->namespace))
        return error_set(error, EINVAL, "%s: \"%s\" cannot be a namespace", source, ret->namespace);
    return r;
}

static void save_record(const RedirectWork *work, RecordStage stage, Reason reason, const char *message) {
    AUTO(free) char *clean = text_clean_line(message, OUTCOME_MAX_MESSAGE_BYTES);
    const Record record = {work->order->id, stage, (char *)work->boot_id,
                           .outcome = {.reason = (char *)reason_name(reason), .message = clean}};
    Error error;
    lane_note_write(work->lane, record_save(work->lane->folder, &record, &error), &error);
}

static void on_secret(const KubeReply *reply, void *userdata) {
    const RedirectWork *work = userdata;
    const char *name = work->order->secret_name;
    if (reply->problem) {
        lane_fail_secret(work->lane, REASON_WaitingForSecret, name, reply->status, reply->problem);
        return;
    }
    work->lane->attempt.awaits_secret = false;

    /* The record comes last: after a crash, to take the same kubeconfig again does no harm. */
    AUTO(kube_config_clear) KubeConfig next = {0};
    Error error;
    if (read_kubeconfig(reply->body, name, &next, &error) < 0)
        save_record(work, RECORD_FAILED, REASON_InvalidKubeconfig, error.message);
    else if (work->take(&next, work->userdata, &error) < 0)
        lane_fail_attempt(work->lane, REASON_StateNotWritable, error.message);
    else
        save_record(work, RECORD_SUCCEEDED, REASON_Succeeded, NULL);
}

void redirect_work_try(RedirectWork *work, const WorkOrder *order, KubeClient *client, const char *namespace) {
    work->order = order;
    work->lane->attempt.awaits_secret = text_is_dns_subdomain(order->secret_name ?: "");
    if (!work->lane->attempt.awaits_secret)
        save_record(work, RECORD_FAILED, REASON_InvalidOrder, "an order for a redirect needs a Secret's name");
    else if (!work->call)
        kube_send(client, &(KubeRequest){KUBE_GET, &secret_kind, namespace, order->secret_name}, &work->call, on_secret,
                  work);
}
