#include "agent/orders/logs_lane.h"

#include "agent/orders/log_excerpt.h"
#include "agent/orders/say.h"
#include "lib/api/log_secret.h"
#include "lib/api/operation.h"
#include "lib/base/encoding.h"
#include "lib/base/log.h"
#include "lib/base/random.h"
#include "lib/base/text.h"

#define JOURNAL_SECONDS 60
#define MAX_ERROR_BYTES 512
/* A person waits, and the controller opens the Secret only a moment after it has given the order. */
#define FIRST_RETRY MILLISECONDS(20)
#define QUICK_RETRY MILLISECONDS(250)
#define QUICK_RETRIES 20
#define LONGEST_RETRY SECONDS(15)

struct LogsLane {
    const Executor *executor;
    char *state_dir;
    Timer *look;
    KubeClient *client;
    char *namespace;
    WorkOrder order;
    bool provisioning;

    Execution *journal;
    json_t *patch; /* what is still to be sent */
    KubeCall *call;
    unsigned failures;
    Timer retry;
    WorkResult report;
    bool has_news;
};

static void report(LogsLane *lane, Decision decision) {
    AUTO(work_result_clear) WorkResult before = lane->report;
    lane->report = decision.report;
    lane->report.id = xstrdup(lane->order.id);
    if (lane->report.message)
        string_take(&lane->report.message, text_clean_line(lane->report.message, OUTCOME_MAX_MESSAGE_BYTES));
    if (schema_equal(&work_result_schema, &before, &lane->report))
        return;
    if (lane->report.state == WORK_SUCCEEDED || lane->report.state == WORK_FAILED)
        log_info("logs/%s: %s", lane->report.id, lane->report.message);
    lane->has_news = true;
    timer_start(lane->look, 0);
}

static void on_reply(const KubeReply *reply, void *userdata) {
    LogsLane *lane = userdata;
    const char *name = lane->order.secret_name;
    if (!reply->problem) {
        json_decref(TAKE(lane->patch));
        report(lane, say(WORK_SUCCEEDED, REASON_Succeeded, "the logs are in the Secret %s", name));
        return;
    }
    bool is_closed = reply->status == 403 || reply->status == 404;
    report(lane, is_closed ? say(WORK_RUNNING, REASON_WaitingForSecret,
                                 "waiting for the controller to let this host write the Secret %s", name)
                           : say(WORK_RUNNING, REASON_WaitingForSecret, "cannot write the Secret %s: %s", name,
                                 reply->problem));
    lane->failures++;
    timer_start(&lane->retry,
                random_backoff(lane->failures, FIRST_RETRY,
                               is_closed && lane->failures < QUICK_RETRIES ? QUICK_RETRY : LONGEST_RETRY));
}

static void send_patch(void *userdata) {
    LogsLane *lane = userdata;
    const KubeRequest request = {KUBE_MERGE_PATCH, &log_secret_kind, lane->namespace, lane->order.secret_name,
                                 .body = lane->patch};
    if (lane->patch && !lane->call)
        kube_send(lane->client, &request, &lane->call, on_reply, lane);
}

static void deliver(LogsLane *lane, const Buffer *logs) {
    AUTO(free) char *text = base64_encode(buffer_text(logs), logs->size);
    lane->patch = json_pack("{s:{s:s}}", "data", LOGS_SECRET_KEY, text);
    send_patch(lane);
}

static void on_journal(const ChildResult *result, const char *failure, void *userdata) {
    LogsLane *lane = userdata;
    if (!result) {
        report(lane, say(WORK_FAILED, REASON_LogsUnreadable, "journalctl was not run: %s", failure));
    } else if (result->end == CHILD_TIMED_OUT) {
        report(lane, say(WORK_FAILED, REASON_LogsUnreadable, "journalctl did not end in time"));
    } else if (result->end == CHILD_EXITED && result->exit_status != 0) {
        AUTO(free) char *errors = text_trim(text_clean_line(buffer_text(&result->errors), MAX_ERROR_BYTES));
        report(lane, say(WORK_FAILED, REASON_LogsUnreadable, "journalctl exited with status %d: %s",
                         result->exit_status, errors));
    } else {
        AUTO(buffer_clear) Buffer logs = {0};
        log_excerpt_of_journal(&result->output, result->end == CHILD_FLOODED, &logs);
        deliver(lane, &logs);
    }
    execution_free(TAKE(lane->journal));
}

static void read_journal(LogsLane *lane, const LogsOrder *logs) {
    AUTO(string_list_clear) StringList words = {0};
    Error error;
    if (log_excerpt_command(logs, &words, &error) < 0) {
        report(lane, say(WORK_FAILED, REASON_InvalidOrder, "%s", error.message));
        return;
    }
    string_list_take(&words, NULL);
    int64_t ordered = lane->order.timeout_seconds;
    const ChildCommand command = {
        (const char *const *)words.items,
        .time_limit = SECONDS(ordered > 0 && ordered < JOURNAL_SECONDS ? ordered : JOURNAL_SECONDS),
        .max_output_bytes = LOGS_MAX_BYTES,
    };
    AUTO(free) char *unit = xasprintf("ferrule-logs-%s.service", lane->order.id);
    lane->journal = executor_run(lane->executor, unit, &command, on_journal, lane);
}

static void read_own_log(LogsLane *lane, const char *folder, const char *work) {
    AUTO(free) char *path = xasprintf("%s/%s/log", lane->state_dir, folder);
    AUTO(buffer_clear) Buffer logs = {0};
    Error error;
    int r = log_excerpt_of_file(path, &logs, &error);
    if (r == -ENOENT)
        report(lane, say(WORK_FAILED, REASON_LogsUnreadable, "the host has no log of %s", work));
    else if (r < 0)
        report(lane, say(WORK_FAILED, REASON_LogsUnreadable, "%s", error.message));
    else
        deliver(lane, &logs);
}

static void start(LogsLane *lane) {
    const LogsOrder *logs = lane->order.logs ?: &(LogsOrder){0};
    if (!lane->provisioning) {
        report(lane, say_disabled(WORK_FAILED));
        return;
    }
    if (!record_id_is_valid(lane->order.id) || !text_is_dns_subdomain(lane->order.secret_name ?: "")) {
        report(lane, say(WORK_FAILED, REASON_InvalidOrder, "an order for logs needs a plain id, and a Secret's name"));
        return;
    }
    report(lane, say(WORK_RUNNING, REASON_Running, "the logs are being read"));
    if (logs->bootstrap)
        read_own_log(lane, ASSIGNMENTS_FOLDER, "a bootstrap or a release");
    else if (logs->operation)
        read_own_log(lane, OPERATIONS_FOLDER, "an operation");
    else
        read_journal(lane, logs);
}

static void drop_order(LogsLane *lane) {
    execution_free(TAKE(lane->journal));
    kube_cancel(&lane->call);
    json_decref(TAKE(lane->patch));
    timer_stop(&lane->retry);
    lane->failures = 0;
    work_order_clear(&lane->order);
}

void logs_lane_set_order(LogsLane *lane, const WorkOrder *order, bool provisioning, KubeClient *client,
                         const char *namespace) {
    order = order ?: &(WorkOrder){0};
    if (client == lane->client && provisioning == lane->provisioning &&
        schema_equal(&work_order_schema, order, &lane->order))
        return;
    drop_order(lane);
    schema_copy(&work_order_schema, order, &lane->order);
    lane->provisioning = provisioning;
    lane->client = client;
    string_set(&lane->namespace, namespace);
    if (order->id)
        start(lane);
    else
        report(lane, (Decision){0});
}

LogsLane *logs_lane_new(const Executor *executor, const char *state_dir, Timer *look) {
    LogsLane *lane = NEW(LogsLane);
    *lane = (LogsLane){executor, xstrdup(state_dir), look};
    timer_init(&lane->retry, executor->loop, send_patch, lane);
    return lane;
}

void logs_lane_free(LogsLane *lane) {
    drop_order(lane);
    timer_clear(&lane->retry);
    work_result_clear(&lane->report);
    free(lane->namespace);
    free(lane->state_dir);
    free(lane);
}

const WorkResult *logs_lane_report(const LogsLane *lane) {
    return &lane->report;
}

bool logs_lane_take_news(LogsLane *lane) {
    return TAKE(lane->has_news);
}
