#include "cli/wait_object.h"

#include <stdio.h>
#include <sys/param.h>

#include "cli/common/interrupts.h"
#include "cli/common/output.h"
#include "cli/explain/checkpoints.h"
#include "cli/explain/explainer.h"
#include "cli/explain/view.h"
#include "cli/operations/follow.h"
#include "lib/base/text.h"

/* A controller that dies changes no object. */
#define LOOK_AT_LEAST_EVERY SECONDS(10)

static bool host_is_ready(const Related *related) {
    return conditions_is_true(&related->host->status.conditions, HOST_CONDITION_READY);
}

static bool host_is_connected(const Related *related) {
    return conditions_is_true(&related->host->status.conditions, HOST_CONDITION_CONNECTED);
}

static bool host_is_available(const Related *related) {
    return related->host->status.phase == HOST_PHASE_AVAILABLE;
}

static bool host_is_free(const Related *related) {
    return !related->host->spec.assignment;
}

static bool host_is_provisioned(const Related *related) {
    return related->host->status.phase == HOST_PHASE_PROVISIONED;
}

static bool machine_is_running(const Related *related) {
    return related->machine && related->machine->status.phase == MACHINE_PHASE_RUNNING;
}

static bool machine_is_ready(const Related *related) {
    return machine_is_running(related) &&
           conditions_is_true(&related->machine->status.conditions, CAPI_CONDITION_READY);
}

typedef struct ObjectGoal {
    SubjectType type;
    const char *name;
    bool (*is_reached)(const Related *related);
    bool needs_bootstrap;
} ObjectGoal;

/* The first of each type is its default. A new cluster's Machine is not ready before it has a network plugin, which a
 * script installs after this wait. */
static const ObjectGoal goals[] = {
    {SUBJECT_HOST, "ready", host_is_ready, true},
    {SUBJECT_HOST, "connected", host_is_connected},
    {SUBJECT_HOST, "available", host_is_available},
    {SUBJECT_HOST, "provisioned", host_is_provisioned, true},
    {SUBJECT_HOST, "free", host_is_free},
    {SUBJECT_MACHINE, "running", machine_is_running, true},
    {SUBJECT_MACHINE, "ready", machine_is_ready, true},
};

static int find_goal(SubjectType type, const char *wanted, const ObjectGoal **ret, Error *error) {
    AUTO(string_list_clear) StringList names = {0};
    FOR_EACH_IN_ARRAY(goal, goals) {
        if (goal->type != type)
            continue;
        *ret = goal;
        if (!wanted || strcasecmp(wanted, goal->name) == 0)
            return 0;
        string_list_add(&names, goal->name);
    }
    if (names.count == 0)
        return usage_error(error, "only a host, a machine or an operation can be waited for");
    AUTO(free) char *choices = string_list_join(&names, ", ");
    return usage_error(error, "for a %s, --for must be one of %s, not \"%s\"", subject_type_names[type], choices,
                       wanted);
}

typedef struct Waiter {
    const Cli *cli;
    Explainer explainer;
    const ObjectGoal *goal;
    StringMap shown;  /* the latest line about each checkpoint */
    Usec stale_since; /* since when the chain has stopped at the controller, or 0 */
} Waiter;

static void waiter_clear(Waiter *waiter) {
    explainer_clear(&waiter->explainer);
    string_map_clear(&waiter->shown);
}
DEFINE_AUTO_CLEAR(Waiter, waiter_clear)

static bool is_news(Waiter *waiter, const char *key, const char *text) {
    bool differs = !streq(string_map_get(&waiter->shown, key), text);
    string_map_set(&waiter->shown, key, text);
    return differs && !waiter->cli->json;
}

static void show_progress(Waiter *waiter) {
    const Explanation *explanation = &waiter->explainer.explanation;
    FOR_EACH(finding, &explanation->findings) {
        AUTO(free) char *text = xasprintf("%s %s", finding_state_names[finding->state], finding->message ?: "");
        if (finding->state == FINDING_NOT_REACHED || !is_news(waiter, finding->name, text))
            continue;
        explanation_view_print_finding(finding);
        if (finding->state == FINDING_BROKEN)
            explanation_view_print_remedy(waiter->cli, explanation, finding);
    }
}

/* 1 if the goal is reached, 0 to go on, or a failure. On 0 the error says what is waited for. */
static int look(Waiter *waiter, Error *error) {
    const ObjectGoal *goal = waiter->goal;
    int r = explainer_run(&waiter->explainer, error);
    /* An object that is yet to come, or an API server that restarts, is one more thing to wait for. */
    bool may_pass = r == -ENOENT || r == -EIO;
    if (may_pass && is_news(waiter, "", error->message))
        print_line(COLOUR_NONE, "Waiting: %s", error->message);
    if (r < 0)
        return may_pass ? 0 : r;

    const Explanation *explanation = &waiter->explainer.explanation;
    const Finding *obstacle = explanation_obstacle(explanation);
    if (obstacle)
        error_format(error, 0, "%s: %s", obstacle->name, obstacle->message);
    else
        error_format(error, 0, "it is %s", explanation->phase ?: "new");

    bool is_stale = streq(explanation->stopped_at, controller_checkpoint.name);
    waiter->stale_since = is_stale ? waiter->stale_since ?: clock_monotonic() : 0;
    if (!is_stale || clock_monotonic() >= waiter->stale_since + SECOND_LOOK_AFTER)
        show_progress(waiter);
    if (is_stale)
        return 0;

    const Related related = related_to(&waiter->explainer.facts, &waiter->explainer.subject);
    if (goal->needs_bootstrap && related.host && related.host->status.phase == HOST_PHASE_FAILED)
        return error_set(error, ECANCELED, "%s cannot become %s: bootstrap has failed on host %s", explanation->subject,
                         goal->name, explanation->host);
    return goal->is_reached(&related);
}

static int follow(Waiter *waiter, Usec deadline, Error *error) {
    const Subject *subject = &waiter->explainer.subject;
    for (;;) {
        int r = look(waiter, error);
        fflush(stdout);
        if (r != 0)
            return r;
        Usec now = clock_monotonic();
        if (now >= deadline)
            return error_wrap(error, ETIMEDOUT, "%s/%s is still not %s", subject_type_names[subject->type],
                              subject->name, waiter->goal->name);
        Usec pause = waiter->stale_since ? SECOND_LOOK_AFTER : LOOK_AT_LEAST_EVERY;
        r = explainer_await_change(&waiter->explainer, MIN(deadline, now + pause), error);
        if (r < 0)
            return r;
    }
}

static int wait_for_operation(Cli *cli, const char *name, Usec deadline, Error *error) {
    const char *wanted = command_line_value(&cli->line, "for");
    if (wanted && strcasecmp(wanted, "succeeded") != 0)
        return usage_error(error, "for an operation, --for must be succeeded, not \"%s\"", wanted);
    AUTO(interrupts_clear) Interrupts interrupts = {0};
    int r = cli_connect(cli, error) ?: interrupts_catch(&interrupts, cli, error);
    return r ?: operation_follow(cli, name, false, deadline, error);
}

int wait_for_object(Cli *cli, Usec deadline, Error *error) {
    AUTO(waiter_clear) Waiter waiter = {cli, .explainer.watching = true};
    Explainer *explainer = &waiter.explainer;
    if (subject_parse(cli->line.arguments.items, cli->line.arguments.count, &explainer->subject, error) < 0)
        return -USAGE_ERRNO;
    if (explainer->subject.type == SUBJECT_OPERATION)
        return wait_for_operation(cli, explainer->subject.name, deadline, error);
    int r = find_goal(explainer->subject.type, command_line_value(&cli->line, "for"), &waiter.goal, error);
    r = r ?: cli_connect(cli, error);
    if (r < 0)
        return r;
    explainer->client = cli->client;
    explainer->subject.namespace = cli_namespace(cli);

    r = follow(&waiter, deadline, error);
    if (cli->json && explainer->explanation.subject) {
        json_auto_t *document = schema_encode(&explanation_schema, &explainer->explanation);
        print_json(document);
    } else if (r > 0) {
        print_line(COLOUR_GREEN, "%s is %s.", explainer->explanation.subject, waiter.goal->name);
    }
    return MIN(r, 0);
}
