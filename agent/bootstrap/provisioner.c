/* Gathers present state, asks decide_assignment(), and does what it says, with backoff. */
#include "agent/bootstrap/provisioner.h"

#include "agent/bootstrap/data/data.h"
#include "agent/bootstrap/decide.h"
#include "agent/bootstrap/launcher.h"
#include "agent/bootstrap/log_sender.h"
#include "lib/api/core.h"
#include "lib/base/log.h"
#include "lib/base/random.h"
#include "lib/base/text.h"

/* A runner is polled, and only while it lives: Nodes often run out of inotify instances. */
#define RUNNER_POLL MILLISECONDS(100)
#define FIRST_SECRET_RETRY MILLISECONDS(20)
#define LONGEST_SECRET_RETRY SECONDS(15)
#define FIRST_RETRY SECONDS(2)
#define LONGEST_RETRY MINUTES(5)
#define TIME_TO_REPORT_REBOOT SECONDS(1)
#define TIME_FOR_REBOOT MINUTES(10)

/* The tries at one action, for one assignment. */
typedef struct Attempt {
    Obstacle obstacle;
    unsigned failures;
    Usec not_before;
    bool awaits_secret;
    bool awaits_runner;
} Attempt;

struct Provisioner {
    ProvisionerOptions options;
    char *folder;
    Launcher *launcher;
    LogSender *log_sender;
    Timer look_timer;

    KubeClient *client;
    char *host_name; /* NULL while there is no FerruleHost */
    char *namespace;
    Assignment *assignment;

    Attempt attempt;
    KubeCall *secret_call;
    AssignmentReport report;
    bool holds_assignment;
};

static void begin_attempt(Provisioner *provisioner, Action action) {
    kube_cancel(&provisioner->secret_call);
    free(provisioner->attempt.obstacle.message);
    provisioner->attempt = (Attempt){
        .obstacle.action = action,
        .not_before = action == ACTION_REBOOT ? clock_monotonic() + TIME_TO_REPORT_REBOOT : 0,
    };
}

static void fail_attempt(const char *reason, const char *message, void *userdata) {
    Provisioner *provisioner = userdata;
    Attempt *attempt = &provisioner->attempt;
    attempt->obstacle.reason = reason;
    string_take(&attempt->obstacle.message, text_clean_line(message, OUTCOME_MAX_MESSAGE_BYTES));
    attempt->awaits_runner = false;
    attempt->failures++;
    attempt->not_before =
        clock_monotonic() + (attempt->awaits_secret
                                 ? random_backoff(attempt->failures, FIRST_SECRET_RETRY, LONGEST_SECRET_RETRY)
                                 : random_backoff(attempt->failures, FIRST_RETRY, LONGEST_RETRY));
    timer_start(&provisioner->look_timer, 0);
}

static void after_write(Provisioner *provisioner, int result, const Error *error) {
    if (result < 0)
        fail_attempt(REASON(StateNotWritable), error->message, provisioner);
    timer_start(&provisioner->look_timer, 0);
}

static void save_record(Provisioner *provisioner, Record record) {
    record.id = provisioner->assignment->id;
    record.boot_id = (char *)provisioner->options.boot_id;
    Error error;
    after_write(provisioner, record_save(provisioner->folder, &record, &error), &error);
}

static Job make_job(const Provisioner *provisioner, JobKind kind) {
    const ProvisionerOptions *options = &provisioner->options;
    Job job = {
        .kind = kind,
        .boot_id = xstrdup(options->boot_id),
        .variables = {.host_name = xstrdup(provisioner->host_name), .node_name = xstrdup(options->node->name)},
        .hooks_dir = options->hooks_dir ? realpath(options->hooks_dir, NULL) ?: xstrdup(options->hooks_dir) : NULL,
        .inventory = schema_encode(&inventory_schema, options->inventory),
    };
    FOR_EACH(address, &options->inventory->addresses)
        string_list_add(&job.variables.addresses, address->address);
    schema_copy(&assignment_schema, provisioner->assignment, &job.variables.assignment);
    schema_copy(&bootstrap_settings_schema, &options->settings->bootstrap, &job.settings);
    schema_copy(&hook_settings_schema, options->hook_settings, &job.hook_settings);
    return job;
}

static void start_runner(Provisioner *provisioner, const Job *job) {
    Error error;
    provisioner->attempt.awaits_runner = true;
    after_write(provisioner, launcher_start(provisioner->launcher, job, &error), &error);
}

static int check_data(const Secret *secret, const Variables *variables, Error *error) {
    AUTO(buffer_clear) Buffer bytes = {0};
    AUTO(bootstrap_data_clear) BootstrapData data = {0};
    AUTO(free) char *source = xasprintf("Secret %s", secret->meta.name);
    return secret_read(secret, "value", &bytes, error)
               ?: bootstrap_data_parse(source, bytes.data, bytes.size, variables, &data, error);
}

static void on_secret(const KubeReply *reply, void *userdata) {
    Provisioner *provisioner = userdata;
    if (reply->problem) {
        const char *name = provisioner->assignment->bootstrap->secret_name;
        AUTO(free) char *message =
            reply->status == 403 ? xasprintf("waiting for the controller to let this host read the Secret %s", name)
                                 : xasprintf("cannot read the Secret %s: %s", name, reply->problem);
        fail_attempt(REASON(WaitingForBootstrapData), message, provisioner);
        return;
    }
    if (TAKE(provisioner->attempt.awaits_secret) &&
        streq(provisioner->attempt.obstacle.reason, REASON(WaitingForBootstrapData)))
        provisioner->attempt.failures = 0;

    AUTO(secret_clear) Secret secret = {0};
    AUTO(job_clear) Job job = make_job(provisioner, JOB_BOOTSTRAP);
    Error error;
    if (schema_decode(&secret_schema, reply->body, &secret, &error) < 0 ||
        check_data(&secret, &job.variables, &error) < 0) {
        AUTO(free) char *message = text_clean_line(error.message, OUTCOME_MAX_MESSAGE_BYTES);
        AssignmentReport outcome = {.reason = (char *)REASON(InvalidBootstrapData), .message = message};
        /* After a reboot that a hook asked for, the host has been touched. */
        save_record(provisioner,
                    (Record){.stage = RECORD_FAILED, .untouched = !provisioner->holds_assignment, .outcome = outcome});
        return;
    }
    job.data = xstrdup(string_map_get(&secret.data, "value"));
    start_runner(provisioner, &job);
}

static void fetch_secret(Provisioner *provisioner) {
    KubeRequest request = {KUBE_GET, &secret_kind, provisioner->namespace,
                           provisioner->assignment->bootstrap->secret_name ?: ""};
    provisioner->attempt.awaits_secret = true;
    kube_send(provisioner->client, &request, &provisioner->secret_call, on_secret, provisioner);
}

static void start_release(Provisioner *provisioner) {
    AUTO(job_clear) Job job = make_job(provisioner, JOB_RELEASE);
    start_runner(provisioner, &job);
}

static void record_adoption(Provisioner *provisioner) {
    save_record(provisioner, (Record){.stage = RECORD_SUCCEEDED, .outcome.reason = (char *)REASON(Adopted)});
}

static void reboot_host(Provisioner *provisioner) {
    log_info("rebooting, for the assignment %s", provisioner->assignment->id);
    provisioner->attempt.not_before = clock_monotonic() + TIME_FOR_REBOOT;
    timer_start(&provisioner->look_timer, TIME_FOR_REBOOT);
    launcher_reboot(provisioner->launcher);
}

static void remove_unfinished_writes(const Provisioner *provisioner) {
    if (!launcher_has_runner(provisioner->launcher))
        records_remove_unfinished(provisioner->folder);
}

static void mark_released(Provisioner *provisioner) {
    remove_unfinished_writes(provisioner);
    Error error;
    after_write(provisioner, record_mark_released(provisioner->folder, provisioner->assignment->id, &error), &error);
}

static void (*const actions[])(Provisioner *provisioner) = {
    [ACTION_BOOTSTRAP] = fetch_secret, [ACTION_ADOPT] = record_adoption,       [ACTION_RELEASE] = start_release,
    [ACTION_REBOOT] = reboot_host,     [ACTION_MARK_RELEASED] = mark_released,
};

static void act(Provisioner *provisioner, Action action) {
    if (action != provisioner->attempt.obstacle.action)
        begin_attempt(provisioner, action);
    Usec now = clock_monotonic();
    if (now < provisioner->attempt.not_before)
        timer_start_within(&provisioner->look_timer, provisioner->attempt.not_before - now);
    else if (!provisioner->secret_call)
        actions[action](provisioner);
}

/* Returns whether the report has changed. */
static bool look(Provisioner *provisioner) {
    bool runner_alive = launcher_has_runner(provisioner->launcher);
    const Assignment *assignment = provisioner->assignment;
    AUTO(records_clear) Records records = records_load(provisioner->folder, assignment ? assignment->id : NULL);
    provisioner->holds_assignment = records.held.id;
    /* This counts only if the runner has left the same action to be done. */
    if (provisioner->attempt.awaits_runner && !runner_alive)
        fail_attempt(
            REASON(RunnerFailed),
            "the runner ended without recording a result: see the journal, and whether the state folder's disk is full",
            provisioner);

    Decision decision = decide_assignment(&(Situation){
        .host_known = provisioner->host_name,
        .assignment = assignment,
        .records = &records,
        .boot_id = provisioner->options.boot_id,
        .runner_alive = runner_alive,
        .provisioning = provisioner->options.settings->provisioning,
        .reboots_only_on_order = !provisioner->options.settings->bootstrap.reboot_if_needed,
        .obstacle = provisioner->attempt.obstacle,
    });
    if (decision.stop_bootstrap)
        launcher_stop_bootstrap(provisioner->launcher);
    if (decision.action != ACTION_NONE)
        act(provisioner, decision.action);
    if (runner_alive || records.problem)
        timer_start_within(&provisioner->look_timer, runner_alive ? RUNNER_POLL : LONGEST_SECRET_RETRY);

    AUTO(assignment_report_clear) AssignmentReport before = provisioner->report;
    provisioner->report = decision.report;
    if (schema_equal(&assignment_report_schema, &before, &provisioner->report))
        return false;
    log_sender_note(provisioner->log_sender, &provisioner->report);
    return true;
}

static void on_look(void *userdata) {
    Provisioner *provisioner = userdata;
    if (!look(provisioner))
        return;
    const AssignmentReport *report = &provisioner->report;
    if (report->id)
        log_info("assignment %s: %s (%s)%s%s%s%s", report->id, assignment_state_names[report->state],
                 report->reason ?: "", report->step ? " at " : "", report->step ?: "", report->message ? ": " : "",
                 report->message ?: "");
    provisioner->options.changed(provisioner->options.userdata);
}

Provisioner *provisioner_new(sd_event *loop, const ProvisionerOptions *options) {
    Provisioner *provisioner = NEW(Provisioner);
    provisioner->options = *options;
    AUTO(free) char *state_dir = realpath(options->state_dir, NULL); /* the runner has another working directory */
    provisioner->folder = records_folder(state_dir ?: options->state_dir);
    provisioner->launcher = launcher_new(loop, options->systemd, provisioner->folder, fail_attempt, provisioner);
    provisioner->log_sender = log_sender_new(loop, provisioner->folder);
    timer_init(&provisioner->look_timer, loop, on_look, provisioner);
    remove_unfinished_writes(provisioner);
    look(provisioner);
    return provisioner;
}

void provisioner_free(Provisioner *provisioner) {
    if (!provisioner)
        return;
    begin_attempt(provisioner, ACTION_NONE);
    timer_clear(&provisioner->look_timer);
    launcher_free(provisioner->launcher);
    log_sender_free(provisioner->log_sender);
    schema_free(&assignment_schema, provisioner->assignment);
    assignment_report_clear(&provisioner->report);
    free(provisioner->host_name);
    free(provisioner->namespace);
    free(provisioner->folder);
    free(provisioner);
}

static bool same_assignment(const Assignment *a, const Assignment *b) {
    return a && b ? schema_equal(&assignment_schema, a, b) : a == b;
}

void provisioner_set_host(Provisioner *provisioner, const Host *host, KubeClient *client) {
    const Assignment *assignment = host ? host->spec.assignment : NULL;
    Attempt *attempt = &provisioner->attempt;
    if (!same_assignment(assignment, provisioner->assignment)) {
        begin_attempt(provisioner, ACTION_NONE);
        schema_free(&assignment_schema, provisioner->assignment);
        provisioner->assignment = schema_duplicate(&assignment_schema, assignment);
    } else if (attempt->awaits_secret) { /* the controller writes the status right after it has granted the Secret */
        attempt->failures = 0;
        attempt->not_before = 0;
    }
    if (client != provisioner->client || !provisioner->options.settings->provisioning)
        kube_cancel(&provisioner->secret_call);
    provisioner->client = client;
    log_sender_set_host(provisioner->log_sender, host, client);
    string_set(&provisioner->host_name, host ? host->meta.name : NULL);
    string_set(&provisioner->namespace, host ? host->meta.namespace : NULL);
    timer_start(&provisioner->look_timer, 0);
}

const AssignmentReport *provisioner_report(const Provisioner *provisioner) {
    return provisioner->report.id ? &provisioner->report : NULL;
}

bool provisioner_holds_assignment(const Provisioner *provisioner) {
    return provisioner->holds_assignment;
}

void provisioner_add_capabilities(const Provisioner *provisioner, StringList *capabilities) {
    if (!provisioner->options.settings->provisioning)
        return;
    string_list_add(capabilities, CAPABILITY_BOOTSTRAP);
    string_list_add(capabilities, CAPABILITY_ADOPT);
}
