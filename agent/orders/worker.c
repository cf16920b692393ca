#include "agent/orders/worker.h"

#include "agent/cloud_config/parse.h"
#include "agent/orders/kinds.h"
#include "agent/orders/lane.h"
#include "agent/orders/log_sender.h"
#include "agent/orders/logs_lane.h"
#include "lib/api/core.h"
#include "lib/base/text.h"

struct Worker {
    WorkerOptions options;
    Timer look_timer;
    Lane assignments;
    Lane operations;
    LogsLane *logs;
    LogSender *log_sender;

    KubeClient *client;
    char *host_name; /* NULL while there is no FerruleHost */
    char *namespace;
    Assignment *assignment;
    WorkOrder *order; /* the one that is not for logs */

    KubeCall *secret_call;
    RedirectWork redirect;
    char *held_assignment;
};

static Job make_job(const Worker *worker, const char *kind) {
    const WorkerOptions *options = &worker->options;
    Job job = {
        .kind = xstrdup(kind),
        .boot_id = xstrdup(options->boot_id),
        .variables = {.host_name = xstrdup(worker->host_name), .node_name = xstrdup(options->node->name)},
        .hooks_dir = options->hooks_dir ? realpath(options->hooks_dir, NULL) ?: xstrdup(options->hooks_dir) : NULL,
        .inventory = schema_encode(&inventory_schema, options->inventory),
    };
    FOR_EACH(hook, options->profile_hooks)
        string_map_set(&job.profile_hooks, hook->key, hook->value);
    FOR_EACH(address, &options->inventory->addresses)
        string_list_add(&job.variables.addresses, address->address);
    schema_copy(&assignment_schema, worker->assignment ?: &(Assignment){0}, &job.variables.assignment);
    schema_copy(&bootstrap_settings_schema, &options->settings->bootstrap, &job.settings);
    schema_copy(&hook_settings_schema, options->hook_settings, &job.hook_settings);
    return job;
}

static void save_record(Worker *worker, Record record, Reason reason) {
    record.id = worker->assignment->id;
    record.boot_id = (char *)worker->options.boot_id;
    record.outcome.reason = (char *)reason_name(reason);
    Error error;
    lane_note_write(&worker->assignments, record_save(worker->assignments.folder, &record, &error), &error);
}

static int check_data(const Secret *secret, const Variables *variables, Error *error) {
    AUTO(buffer_clear) Buffer bytes = {0};
    AUTO(bootstrap_data_clear) BootstrapData data = {0};
    AUTO(free) char *source = xasprintf("Secret %s", secret->meta.name);
    return secret_read(secret, "value", &bytes, error)
               ?: bootstrap_data_parse(source, bytes.data, bytes.size, variables, &data, error);
}

static void on_secret(const KubeReply *reply, void *userdata) {
    Worker *worker = userdata;
    Lane *lane = &worker->assignments;
    if (reply->problem) {
        lane_fail_secret(lane, REASON_WaitingForBootstrapData, worker->assignment->bootstrap->secret_name,
                         reply->status, reply->problem);
        return;
    }
    if (TAKE(lane->attempt.awaits_secret) && lane->attempt.obstacle.reason == REASON_WaitingForBootstrapData)
        lane->attempt.failures = 0;

    AUTO(secret_clear) Secret secret = {0};
    AUTO(job_clear) Job job = make_job(worker, WORK_BOOTSTRAP);
    Error error;
    if (schema_decode(&secret_schema, reply->body, &secret, &error) < 0 ||
        check_data(&secret, &job.variables, &error) < 0) {
        AUTO(free) char *message = text_clean_line(error.message, OUTCOME_MAX_MESSAGE_BYTES);
        /* After a reboot that a hook asked for, the host has been touched. */
        save_record(worker,
                    (Record){.stage = RECORD_FAILED, .untouched = !worker->held_assignment, .outcome.message = message},
                    REASON_InvalidBootstrapData);
        return;
    }
    job.data = xstrdup(string_map_get(&secret.data, "value"));
    lane_start_runner(lane, &job);
}

static void fetch_secret(Worker *worker, Lane *lane) {
    KubeRequest request = {KUBE_GET, &secret_kind, worker->namespace, worker->assignment->bootstrap->secret_name ?: ""};
    lane->attempt.awaits_secret = true;
    if (!worker->secret_call)
        kube_send(worker->client, &request, &worker->secret_call, on_secret, worker);
}

static void record_adoption(Worker *worker, UNUSED Lane *lane) {
    save_record(worker, (Record){.stage = RECORD_SUCCEEDED}, REASON_Adopted);
}

static void start_release(Worker *worker, Lane *lane) {
    AUTO(job_clear) Job job = make_job(worker, WORK_RELEASE);
    lane_start_runner(lane, &job);
}

static Job make_job_of_order(const Worker *worker) {
    Job job = make_job(worker, worker->order->kind);
    schema_copy(&work_order_schema, worker->order, &job.order);
    return job;
}

static void start_order(Worker *worker, Lane *lane) {
    if (streq(worker->order->kind, WORK_REDIRECT)) {
        redirect_work_try(&worker->redirect, worker->order, worker->client, worker->namespace);
        return;
    }
    AUTO(job_clear) Job job = make_job_of_order(worker);
    lane_start_runner(lane, &job);
}

static void reboot_host(UNUSED Worker *worker, Lane *lane) {
    lane_reboot(lane);
}

static void mark_released(Worker *worker, Lane *lane) {
    lane_remove_unfinished_writes(lane);
    Error error;
    lane_note_write(lane, record_mark_released(lane->folder, worker->assignment->id, &error), &error);
}

static void (*const actions[])(Worker *worker, Lane *lane) = {
    [ACTION_BOOTSTRAP] = fetch_secret, [ACTION_ADOPT] = record_adoption, [ACTION_RELEASE] = start_release,
    [ACTION_RUN_ORDER] = start_order,  [ACTION_REBOOT] = reboot_host,    [ACTION_MARK_RELEASED] = mark_released,
};

/* Returns whether the lane's report has changed, as the next two do. */
static bool decide_and_act(Worker *worker, Lane *lane, Decision (*decide)(const Situation *), Situation situation) {
    const WorkSettings *settings = worker->options.settings;
    situation.boot_id = worker->options.boot_id;
    situation.provisioning = settings->provisioning;
    situation.reboots_only_on_order = !settings->bootstrap.reboot_if_needed;
    Decision decision = lane_decide(lane, decide, situation);
    bool is_news = lane_set_report(lane, decision.report);
    if (decision.stop_bootstrap && lane->attempt.obstacle.action != ACTION_RELEASE)
        launcher_stop(lane->launcher);
    if (decision.action != ACTION_NONE)
        actions[decision.action](worker, lane);
    return is_news;
}

static bool is_at_work(Lane *lane) {
    return launcher_has_runner(lane->launcher) || lane->attempt.is_rebooting;
}

static Reason find_refusal(const Worker *worker, const WorkKind *kind, char **ret_message) {
    AUTO(job_clear) Job job = make_job_of_order(worker);
    Error error;
    Reason reason = kind->refuse(&job, worker->operations.folder, &error);
    *ret_message = reason ? text_clean_line(error.message, OUTCOME_MAX_MESSAGE_BYTES) : NULL;
    return reason;
}

static bool look_at_order(Worker *worker) {
    Lane *lane = &worker->operations;
    const WorkOrder *order = worker->order;
    const WorkKind *kind = order ? work_kind_find(order->kind) : NULL;
    bool runner_alive = launcher_has_runner(lane->launcher);
    AUTO(records_clear)
    Records records = order && record_id_is_valid(order->id) ? records_load(lane->folder, order->id) : (Records){0};
    /* The runner of an order that was withdrawn carries on. */
    bool runner_is_anothers = runner_alive && !records.held.id && !lane->attempt.awaits_runner;
    bool is_unbegun = kind && record_id_is_valid(order->id) && !records.held.id && !lane->attempt.awaits_runner;
    AUTO(free) char *refusal_message = NULL;
    Reason refusal = is_unbegun && kind->refuse ? find_refusal(worker, kind, &refusal_message) : REASON_NONE;
    return decide_and_act(worker, lane, decide_order,
                          (Situation){
                              .order = order,
                              .knows_kind = kind && streq(kind->folder, OPERATIONS_FOLDER),
                              .resumes = kind && kind->resumes,
                              .refusal = refusal,
                              .refusal_message = refusal_message,
                              .records = &records,
                              .runner_alive = runner_alive && !runner_is_anothers,
                              .other_work = is_at_work(&worker->assignments) ? "the bootstrap or release"
                                            : runner_is_anothers             ? "an earlier operation"
                                                                             : NULL,
                          });
}

static bool look_at_assignment(Worker *worker) {
    Lane *lane = &worker->assignments;
    const Assignment *assignment = worker->assignment;
    bool runner_alive = launcher_has_runner(lane->launcher);
    AUTO(records_clear) Records records = records_load_held(lane->folder, assignment ? assignment->id : NULL);
    string_set(&worker->held_assignment, records.held.id);
    bool has_other_work = is_at_work(&worker->operations) || worker->operations.report.state == WORK_RUNNING;
    if (has_other_work)
        kube_cancel(&worker->secret_call);
    bool is_news = decide_and_act(worker, lane, decide_assignment,
                                  (Situation){
                                      .host_known = worker->host_name,
                                      .assignment = assignment,
                                      .records = &records,
                                      .runner_alive = runner_alive,
                                      .other_work = has_other_work ? "an operation" : NULL,
                                  });
    if (is_news)
        log_sender_note(worker->log_sender, &lane->report);
    return is_news;
}

static bool is_under_way(const WorkResult *report) {
    return report->state == WORK_WAITING || report->state == WORK_PREPARING || report->state == WORK_RUNNING;
}

static void on_look(void *userdata) {
    Worker *worker = userdata;
    bool order_has_news = look_at_order(worker), assignment_has_news = look_at_assignment(worker);
    if (logs_lane_take_news(worker->logs) || order_has_news || assignment_has_news)
        worker->options.changed((order_has_news && !is_under_way(&worker->operations.report)) ||
                                    (assignment_has_news && !is_under_way(&worker->assignments.report)),
                                worker->options.userdata);
}

Worker *worker_new(const WorkerOptions *options) {
    Worker *worker = NEW(Worker);
    worker->options = *options;
    timer_init(&worker->look_timer, options->executor->loop, on_look, worker);
    /* The runner has another working directory. */
    AUTO(free) char *state_dir = realpath(options->state_dir, NULL) ?: xstrdup(options->state_dir);
    lane_init(&worker->assignments, options->executor, state_dir, ASSIGNMENTS_FOLDER, &worker->look_timer);
    lane_init(&worker->operations, options->executor, state_dir, OPERATIONS_FOLDER, &worker->look_timer);
    worker->redirect = (RedirectWork){&worker->operations, options->boot_id, options->take_redirect, options->userdata};
    worker->logs = logs_lane_new(options->executor, state_dir, &worker->look_timer);
    worker->log_sender = log_sender_new(options->executor->loop, worker->assignments.folder);
    look_at_assignment(worker);
    return worker;
}

void worker_free(Worker *worker) {
    if (!worker)
        return;
    kube_cancel(&worker->secret_call);
    kube_cancel(&worker->redirect.call);
    logs_lane_free(worker->logs);
    log_sender_free(worker->log_sender);
    lane_clear(&worker->assignments);
    lane_clear(&worker->operations);
    timer_clear(&worker->look_timer);
    schema_free(&assignment_schema, worker->assignment);
    schema_free(&work_order_schema, worker->order);
    free(worker->held_assignment);
    free(worker->host_name);
    free(worker->namespace);
    free(worker);
}

static bool are_same(const Schema *schema, const void *a, const void *b) {
    return a && b ? schema_equal(schema, a, b) : a == b;
}

static const WorkOrder *find_order(const Host *host, bool for_logs) {
    if (!host)
        return NULL;
    FOR_EACH(order, &host->work)
        if (streq(order->kind, WORK_LOGS) == for_logs)
            return order;
    return NULL;
}

void worker_set_host(Worker *worker, const Host *host, KubeClient *client) {
    const Assignment *assignment = host ? host->spec.assignment : NULL;
    if (!are_same(&assignment_schema, assignment, worker->assignment)) {
        kube_cancel(&worker->secret_call);
        lane_forget_attempt(&worker->assignments);
        schema_free(&assignment_schema, worker->assignment);
        worker->assignment = schema_duplicate(&assignment_schema, assignment);
    }
    const WorkOrder *order = find_order(host, false);
    if (!are_same(&work_order_schema, order, worker->order)) {
        kube_cancel(&worker->redirect.call);
        lane_forget_attempt(&worker->operations);
        schema_free(&work_order_schema, worker->order);
        worker->order = schema_duplicate(&work_order_schema, order);
    }
    lane_note_host_change(&worker->assignments);
    lane_note_host_change(&worker->operations);
    if (client != worker->client || !worker->options.settings->provisioning) {
        kube_cancel(&worker->secret_call);
        kube_cancel(&worker->redirect.call);
    }
    worker->client = client;
    log_sender_set_host(worker->log_sender, host, client);
    string_set(&worker->host_name, host ? host->meta.name : NULL);
    string_set(&worker->namespace, host ? host->meta.namespace : NULL);
    logs_lane_set_order(worker->logs, find_order(host, true), worker->options.settings->provisioning, client,
                        worker->namespace);
    timer_start(&worker->look_timer, 0);
}

bool worker_has_released(const Worker *worker) {
    return worker->assignments.report.state == WORK_RELEASED;
}

const char *worker_held_assignment(const Worker *worker) {
    return worker->held_assignment;
}

void worker_describe(const Worker *worker, ReportStatus *report) {
    if (worker->assignments.report.id)
        report->assignment = schema_duplicate(&work_result_schema, &worker->assignments.report);
    if (worker->operations.report.id)
        schema_copy(&work_result_schema, &worker->operations.report, LIST_APPEND(&report->work));
    if (logs_lane_report(worker->logs)->id)
        schema_copy(&work_result_schema, logs_lane_report(worker->logs), LIST_APPEND(&report->work));
    if (worker->options.settings->provisioning)
        work_kinds_add_capabilities(&report->capabilities);
}
