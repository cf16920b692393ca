#include <stdio.h>

#include "cli/commands.h"
#include "cli/common/interrupts.h"
#include "cli/common/output.h"
#include "cli/operations/follower.h"
#include "cli/operations/order.h"
#include "lib/api/log_secret.h"
#include "lib/base/log.h"
#include "lib/base/text.h"

/* The first three are the CRD's. */
#define MAX_UNITS 16
#define MAX_UNIT_LENGTH 255
#define MAX_SINCE_SECONDS (3650 * 24 * 3600)
#define TIMEOUT_SECONDS 60

static int read_flags(const Cli *cli, LogsOrder *logs, Error *error) {
    const CommandLine *line = &cli->line;
    logs->units = command_line_values(line, "unit");
    logs->kernel = command_line_has(line, "kernel");
    logs->bootstrap = command_line_has(line, "bootstrap") || command_line_has(line, "release");
    logs->operation = command_line_has(line, "operation");
    int own_logs = command_line_has(line, "bootstrap") + command_line_has(line, "release") + logs->operation;
    if ((logs->units.count > 0) + logs->kernel + own_logs > 1)
        return usage_error(error, "give only one of --unit, --kernel, --bootstrap, --release and --operation");
    if (logs->units.count > MAX_UNITS)
        return usage_error(error, "give at most %d units", MAX_UNITS);
    FOR_EACH(unit, &logs->units)
        if (!order_is_plain_word(*unit, "-_.:@", MAX_UNIT_LENGTH))
            return usage_error(error, "--unit: \"%s\" is not a plain unit name, such as kubelet.service", *unit);

    int r = cli_duration_flag(cli, "since", &logs->since_seconds, error);
    if (r < 0 || !command_line_has(line, "since"))
        return r;
    if (own_logs > 0)
        return usage_error(error, "--since is only for the journal");
    if (logs->since_seconds < 1 || logs->since_seconds > MAX_SINCE_SECONDS)
        return usage_error(error, "--since must be from 1s to 3650d");
    return 0;
}

/* What the host sent when it failed. `*ret` stays NULL if there is nothing. */
static int read_stored_log(const Cli *cli, const Host *host, char **ret, Error *error) {
    const char *key = command_line_has(&cli->line, "release") ? LOG_OF_RELEASE : LOG_OF_BOOTSTRAP;
    AUTO(secret_clear) Secret secret = {0};
    AUTO(free) char *secret_name = log_secret_name(host->meta.name);
    int r = cli_read(cli, &secret_kind, secret_name, &secret, error);
    if (r < 0)
        return r == -ENOENT ? 0 : r;
    const HostFailure *failure = streq(key, LOG_OF_BOOTSTRAP) ? host->status.last_failure : NULL;
    *ret = log_secret_get(&secret, key, failure ? failure->assignment_id : NULL);
    bool is_current = host->status.phase == HOST_PHASE_FAILED || host->status.phase == HOST_PHASE_QUARANTINED;
    if (*ret && !is_current)
        log_info("this is the stored log of an earlier %s that failed", key);
    return 0;
}

static int refuse(const char *host, const char *reason, const char *message, Error *error) {
    AUTO(free) char *text = xasprintf("%s: %s", reason ?: "Failed", message ?: "");
    AUTO(free) char *clean = text_clean_line(text, sizeof error->message);
    return error_set(error, EIO, "%s cannot send its log: %s", host, clean);
}

static int check_connected(const Host *host, Error *error) {
    const Condition *connected = conditions_find(&host->status.conditions, HOST_CONDITION_CONNECTED);
    if (connected && connected->status != CONDITION_TRUE)
        return refuse(host->meta.name, connected->reason, connected->message, error);
    return 0;
}

/* `*ret_secret_name` stays NULL while the host may still answer. */
static int look(const Operation *operation, const char *host_name, char **ret_secret_name, Error *error) {
    if (!operation)
        return error_set(error, ENOENT, "the operation that asks for the log was deleted");
    FOR_EACH(host, &operation->status.hosts) {
        Reason reason = reason_parse(host->reason);
        if (host->phase == OPERATION_SUCCEEDED && host->secret_name) {
            *ret_secret_name = xstrdup(host->secret_name);
            return 0;
        }
        if (host->phase == OPERATION_FAILED || reason == REASON_HostSilent || reason == REASON_MissingCapability)
            return refuse(host_name, host->reason, host->message, error);
    }
    const Condition *ended = conditions_find(&operation->status.conditions, OPERATION_CONDITION_SUCCEEDED);
    return ended && operation_has_ended(operation) ? refuse(host_name, ended->reason, ended->message, error) : 0;
}

static int await_secret(const Order *order, const char *host_name, char **ret_name, Error *error) {
    const char *namespace = cli_namespace(order->cli);
    Usec deadline = clock_monotonic() + SECONDS(TIMEOUT_SECONDS);
    AUTO(follower_clear) Follower follower = {0};
    int r = follower_start(&follower, order->cli, &(KubeScope){&operation_kind, namespace, order->name}, error);
    while (r >= 0) {
        r = look(kube_cache_get(follower.cache, namespace, order->name), host_name, ret_name, error);
        if (r < 0 || *ret_name)
            return r;
        if (follower.trouble)
            return error_set(error, EIO, "cannot ask %s for its log: %s", host_name, follower.trouble);
        r = follower_wait(&follower, SUBJECT_OPERATION, order->name, deadline, error);
    }
    return r == -ETIMEDOUT ? error_set(error, r, "%s has not answered within %d s", host_name, TIMEOUT_SECONDS) : r;
}

static int ask_host(Order *order, const Host *host, char **ret, Error *error) {
    AUTO(interrupts_clear) Interrupts interrupts = {0};
    AUTO(free) char *secret_name = NULL;
    AUTO(secret_clear) Secret secret = {0};
    AUTO(buffer_clear) Buffer log = {0};
    int r = check_connected(host, error) ?: interrupts_catch(&interrupts, order->cli, error);
    r = r ?: order_submit(order, error) ?: await_secret(order, host->meta.name, &secret_name, error);
    r = r ?: cli_read(order->cli, &secret_kind, secret_name, &secret, error);
    r = r ?: secret_read(&secret, LOGS_SECRET_KEY, &log, error);
    order_withdraw(order);
    if (r >= 0)
        *ret = text_clean_block(buffer_text(&log), log.size, LOGS_MAX_BYTES);
    return r;
}

static void print_log(const Cli *cli, const Host *host, const char *log) {
    if (cli->json) {
        json_auto_t *document =
            json_pack("{s:s, s:s, s:s}", "namespace", host->meta.namespace, "host", host->meta.name, "log", log);
        print_json(document);
    } else if (log[0]) {
        printf("%s%s", log, text_has_suffix(log, "\n") ? "" : "\n");
    } else {
        log_info("there are no entries");
    }
}

static int run(Cli *cli, Error *error) {
    AUTO(order_clear) Order order = {cli, .spec = {.logs = NEW(LogsOrder), .timeout_seconds = TIMEOUT_SECONDS}};
    int r = read_flags(cli, order.spec.logs, error) ?: targets_parse(&order.targets, cli, error);
    r = r ?: cli_connect(cli, error) ?: targets_find(&order.targets, cli, error);
    const Host *host = order.targets.hosts.items;
    if (r < 0 || !host)
        return r;

    AUTO(free) char *log = NULL;
    if (order.spec.logs->bootstrap)
        r = read_stored_log(cli, host, &log, error);
    if (r >= 0 && !log)
        r = ask_host(&order, host, &log, error);
    if (r >= 0)
        print_log(cli, host, log);
    return r;
}

const Command logs_command = {
    .name = "logs",
    .usage = "HOST",
    .section = COMMAND_FOR_WORK,
    .summary = "Print the end of a host's journal, or of the log of its bootstrap or hook",
    .details =
        "It needs the agent, but no kubelet; the stored log of a failure needs neither. A log can hold passwords,\n"
        "so it travels in a Secret, which you must be allowed to read.",
    .flags =
        (const Flag[]){
            {"unit", 'u', "UNIT", "only this systemd unit's entries; it may be repeated"},
            {"kernel", 'k', NULL, "only the kernel's messages"},
            {"since", 0, "DURATION", "only entries that are no older, such as 10m or 1h"},
            {"bootstrap", 0, NULL, "the stored log of a failed bootstrap, or else the host's latest"},
            {"release", 0, NULL, "the same for a cleanup"},
            {"operation", 0, NULL, "the log of the latest `run` or `reset`"},
            {0},
        },
    .min_arguments = 1,
    .max_arguments = 1,
    .run = run,
};
