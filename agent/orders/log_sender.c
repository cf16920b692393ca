#include "agent/orders/log_sender.h"

#include "agent/work/record.h"
#include "lib/api/log_secret.h"
#include "lib/api/reason.h"
#include "lib/base/file.h"
#include "lib/base/random.h"
#include "lib/base/text.h"

#define FIRST_RETRY MILLISECONDS(50)
#define LONGEST_RETRY MINUTES(5)

struct LogSender {
    const char *folder;
    KubeClient *client;
    char *namespace;
    char *secret_name;
    json_t *patch; /* what is still to be sent */
    KubeCall *call;
    unsigned failures;
    Timer timer;
};

static void on_reply(const KubeReply *reply, void *userdata) {
    LogSender *sender = userdata;
    if (reply->problem)
        timer_start(&sender->timer, random_backoff(++sender->failures, FIRST_RETRY, LONGEST_RETRY));
    else
        json_decref(TAKE(sender->patch));
}

static void send_log(void *userdata) {
    LogSender *sender = userdata;
    if (!sender->patch || !sender->client || sender->call)
        return;
    const KubeRequest request = {KUBE_MERGE_PATCH, &log_secret_kind, sender->namespace, sender->secret_name,
                                 .body = sender->patch};
    kube_send(sender->client, &request, &sender->call, on_reply, sender);
}

static void try_afresh(LogSender *sender) {
    sender->failures = 0;
    if (sender->patch)
        timer_start(&sender->timer, 0);
}

LogSender *log_sender_new(sd_event *loop, const char *folder) {
    LogSender *sender = NEW(LogSender);
    sender->folder = folder;
    timer_init(&sender->timer, loop, send_log, sender);
    return sender;
}

static void drop_log(LogSender *sender) {
    kube_cancel(&sender->call);
    json_decref(TAKE(sender->patch));
}

void log_sender_free(LogSender *sender) {
    drop_log(sender);
    timer_clear(&sender->timer);
    free(sender->namespace);
    free(sender->secret_name);
    free(sender);
}

void log_sender_set_host(LogSender *sender, const Host *host, KubeClient *client) {
    if (client != sender->client)
        kube_cancel(&sender->call);
    sender->client = host ? client : NULL;
    string_set(&sender->namespace, host ? host->meta.namespace : NULL);
    string_take(&sender->secret_name, host ? log_secret_name(host->meta.name) : NULL);
    try_afresh(sender);
}

void log_sender_note(LogSender *sender, const WorkResult *report) {
    if (report->state == WORK_RELEASING) /* a quick release must not cost the log of the bootstrap */
        return;
    bool failed = report->state == WORK_FAILED || report->state == WORK_RELEASE_FAILED;
    if (!failed || !record_id_is_valid(report->id)) {
        drop_log(sender);
        return;
    }
    AUTO(buffer_clear) Buffer tail = {0};
    AUTO(free) char *work = record_work_folder(sender->folder, report->id);
    AUTO(free) char *saved = xasprintf("%s/" RECORD_FAILURE_FILE, work);
    AUTO(free) char *log = xasprintf("%s/log", sender->folder);
    /* A runner that was killed has saved nothing. */
    if (file_read_end(saved, LOG_SECRET_MAX_BYTES, &tail) < 0 &&
        (reason_parse(report->reason) != REASON_BootstrapInterrupted ||
         file_read_end(log, LOG_SECRET_MAX_BYTES, &tail) < 0))
        return;

    kube_cancel(&sender->call);
    sender->patch = sender->patch ?: json_object();
    log_secret_put(sender->patch, report->state == WORK_FAILED ? LOG_OF_BOOTSTRAP : LOG_OF_RELEASE, report->id, &tail);
    try_afresh(sender);
}
