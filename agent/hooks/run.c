#include <fcntl.h>

#include "agent/hooks/findings.h"
#include "agent/hooks/trust.h"
#include "lib/base/file.h"
#include "lib/base/text.h"

#define EXIT_WANTS_REBOOT 75
#define EXIT_DOES_NOT_APPLY 77
#define DEFAULT_OPERATION_SECONDS 3600
#define MAX_KEPT_ERROR_BYTES 2048

/* clang-format off */
DEFINE_SCHEMA(hook_settings_schema, HookSettings,
    FIELD(HookSettings, inspect_interval_seconds, "inspectIntervalSeconds"),
    FIELD(HookSettings, inspect_timeout_seconds, "inspectTimeoutSeconds"),
    FIELD(HookSettings, prepare_timeout_seconds, "prepareTimeoutSeconds"),
    FIELD(HookSettings, release_timeout_seconds, "releaseTimeoutSeconds"),
    FIELD(HookSettings, environment, "environment"));
/* clang-format on */

struct HookRun {
    char *name;
    HookStage stage;
    int64_t limit_seconds;
    Execution *execution;
    Timer refusal;
    HookResult result;
    HookDone done;
    void *userdata;
};

PRINTF(2, 3) static void fail(HookRun *run, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    AUTO(free) char *cause = xvasprintf(format, arguments);
    va_end(arguments);
    AUTO(free) char *message = xasprintf("the hook %s %s", run->name, cause);
    run->result.outcome = HOOK_FAILED;
    run->result.message = text_clean_line(message, CHECK_MAX_MESSAGE_BYTES);
}

static void judge_exit(HookRun *run, const ChildResult *child) {
    HookResult *result = &run->result;
    Error error;
    result->exit_status = (OptionalInt){true, child->exit_status};
    if (child->exit_status == EXIT_DOES_NOT_APPLY)
        result->outcome = HOOK_DOES_NOT_APPLY;
    else if (child->exit_status == EXIT_WANTS_REBOOT && (run->stage == HOOK_PREPARE || run->stage == HOOK_OPERATION))
        result->outcome = HOOK_WANTS_REBOOT;
    else if (child->exit_status != 0)
        fail(run, "exited with status %d", child->exit_status);
    /* The other stages are judged by their exit status alone, so the tools that they call are free to talk. */
    else if (run->stage == HOOK_INSPECT &&
             hook_findings_parse(run->name, child->output.data, child->output.size, &result->findings, &error) < 0)
        fail(run, "printed what is not a hook's result: %s", error.message);
    else
        result->outcome = HOOK_SUCCEEDED;
}

static void judge(HookRun *run, const ChildResult *child) {
    size_t kept = child->errors.size < MAX_KEPT_ERROR_BYTES ? child->errors.size : MAX_KEPT_ERROR_BYTES;
    if (kept > 0)
        run->result.errors = text_trim(text_clean_block(child->errors.data + child->errors.size - kept, kept, kept));
    if (child->end == CHILD_TIMED_OUT)
        fail(run, "did not end within %lld s", (long long)run->limit_seconds);
    else if (child->end == CHILD_FLOODED)
        fail(run, "printed more than the limit of %d KiB", HOOK_MAX_OUTPUT_BYTES / 1024);
    else
        judge_exit(run, child);
}

static void report(void *userdata) {
    HookRun *run = userdata;
    run->done(&run->result, run->userdata);
}

static void on_execution_done(const ChildResult *child, const char *failure, void *run) {
    if (child)
        judge(run, child);
    else
        fail(run, "was not run: %s", failure);
    report(run);
}

static char *make_input(const HookRequest *request) {
    json_auto_t *input = json_object();
    json_object_set_new(input, "inventory", json_incref((json_t *)request->inventory) ?: json_object());
    if (request->assignment)
        json_object_set_new(input, "assignment", schema_encode(&assignment_schema, request->assignment));
    if (request->stage == HOOK_OPERATION) {
        json_auto_t *order = schema_encode(&hook_order_schema, request->order->hook);
        json_object_set_new(input, "parameters", json_incref(json_at(order, "parameters")) ?: json_object());
    }
    return json_to_text(input);
}

static void describe_kubernetes(const HookRequest *request, StringMap *environment) {
    const UpgradeOrder *upgrade = request->order->upgrade;
    const BootstrapOrder *bootstrap = request->assignment ? request->assignment->bootstrap : NULL;
    const KubernetesSource *given = upgrade ? request->order->kubernetes : bootstrap ? bootstrap->kubernetes : NULL;
    const KubernetesSource *source = given ?: &(KubernetesSource){0};
    string_map_set(environment, "FERRULE_KUBERNETES_INSTALL", install_mode_names[source->install ?: INSTALL_AUTO]);
    string_map_set(environment, "FERRULE_KUBERNETES_URL", source->url ?: "");
    if (!upgrade)
        return;
    AUTO(free) char *ignored = string_list_join(&upgrade->ignored_preflight_errors, ",");
    string_map_set(environment, "FERRULE_KUBERNETES_VERSION", upgrade->version);
    string_map_set(environment, "FERRULE_KUBEADM_PATCHES", upgrade->patches_directory ?: "");
    string_map_set(environment, "FERRULE_KUBEADM_IGNORE", ignored);
}

static StringMap make_environment(const HookRequest *request) {
    StringMap environment = {0};
    FOR_EACH(pair, &request->settings->environment)
        string_map_set(&environment, pair->key, pair->value);
    string_map_set(&environment, "FERRULE_STAGE", hook_stage_names[request->stage]);
    string_map_set(&environment, "FERRULE_HOST", request->host_name ?: "");
    string_map_set(&environment, "FERRULE_KUBERNETES_VERSION",
                   request->assignment ? request->assignment->version ?: "" : "");
    if (request->stage == HOOK_KUBERNETES && request->order)
        describe_kubernetes(request, &environment);
    return environment;
}

static int check_first_line(const char *path, Error *error) {
    char start[256] = "";
    AUTO(close) int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0 || read(fd, start, sizeof start - 1) < 0)
        return error_set_errno(error, errno, "%s", path);
    return trust_check_start(path, start, error);
}

int hook_check(const char *path, Error *error) {
    return trust_check_program(path, error) ?: check_first_line(path, error);
}

static int start(HookRun *run, const Executor *executor, const HookRequest *request, Error *error) {
    int r = hook_check(request->path, error);
    if (r < 0)
        return r;

    AUTO(free) char *input = make_input(request);
    AUTO(string_map_clear) StringMap environment = make_environment(request);
    ChildCommand command = {
        ARGV(request->path),
        &environment,
        input,
        SECONDS(run->limit_seconds),
        request->log_fd ? HOOK_MAX_LOGGED_BYTES : HOOK_MAX_OUTPUT_BYTES,
        request->log_fd,
    };
    AUTO(free) char *slug = hook_slug(request->path);
    AUTO(free) char *unit = xasprintf("ferrule-%s-%s.service", hook_stage_names[request->stage], slug);
    run->execution = executor_run(executor, unit, &command, on_execution_done, run);
    return 0;
}

static int64_t find_time_limit(const HookRequest *request) {
    const HookSettings *settings = request->settings;
    int64_t ordered = request->order ? request->order->timeout_seconds : 0;
    const int64_t limits[] = {
        [HOOK_INSPECT] = settings->inspect_timeout_seconds,
        [HOOK_PREPARE] = settings->prepare_timeout_seconds,
        [HOOK_RELEASE] = settings->release_timeout_seconds,
        [HOOK_OPERATION] = ordered > 0 ? ordered : DEFAULT_OPERATION_SECONDS,
        [HOOK_KUBERNETES] = settings->prepare_timeout_seconds,
    };
    return ordered > 0 && ordered < limits[request->stage] ? ordered : limits[request->stage];
}

HookRun *hook_run(const Executor *executor, const HookRequest *request, HookDone done, void *userdata) {
    HookRun *run = NEW(HookRun);
    *run = (HookRun){xstrdup(basename(request->path)), request->stage, find_time_limit(request), .done = done,
                     .userdata = userdata};
    timer_init(&run->refusal, executor->loop, report, run);
    Error error;
    if (start(run, executor, request, &error) < 0) {
        fail(run, "was not run: %s", error.message);
        timer_start(&run->refusal, 0);
    }
    return run;
}

bool hook_run_is_alive(const HookRun *run) {
    return run && execution_is_alive(run->execution);
}

void hook_run_free(HookRun *run) {
    if (!run)
        return;
    execution_free(run->execution);
    timer_clear(&run->refusal);
    hook_findings_clear(&run->result.findings);
    free(run->result.message);
    free(run->result.errors);
    free(run->name);
    free(run);
}
