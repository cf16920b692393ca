#include "cli/wait_object.h"

#include <stdio.h>
#include <sys/param.h>

#include "cli/explain/links.h"
#include "cli/explain/reader.h"
#include "cli/explain/view.h"
#include "cli/output.h"
#include "lib/base/text.h"

/* A controller that dies changes no object. */
#define LOOK_AT_LEAST_EVERY SECONDS(10)

static bool host_is_ready(const Scene *scene) {
    return conditions_is_true(&scene->host->status.conditions, HOST_CONDITION_READY);
}

static bool host_is_connected(const Scene *scene) {
    return conditions_is_true(&scene->host->status.conditions, HOST_CONDITION_CONNECTED);
}

static bool host_is_available(const Scene *scene) {
    return scene->host->status.phase == HOST_PHASE_AVAILABLE;
}

static bool host_is_provisioned(const Scene *scene) {
    return scene->host->status.phase == HOST_PHASE_PROVISIONED;
}

static bool machine_is_running(const Scene *scene) {
    return scene->machine && scene->machine->status.phase == MACHINE_PHASE_RUNNING;
}

static bool machine_is_ready(const Scene *scene) {
    return machine_is_running(scene) && conditions_is_true(&scene->machine->status.conditions, CAPI_CONDITION_READY);
}

typedef struct Goal {
    SubjectType type;
    const char *name;
    bool (*is_reached)(const Scene *scene);
    bool needs_bootstrap;
} Goal;

/* The first of each type is its default. A new cluster's Machine is not ready before it has a network plugin, which a
 * script installs after this wait. */
static const Goal goals[] = {
    {SUBJECT_HOST, "ready", host_is_ready, true},           {SUBJECT_HOST, "connected", host_is_connected},
    {SUBJECT_HOST, "available", host_is_available},         {SUBJECT_HOST, "provisioned", host_is_provisioned, true},
    {SUBJECT_MACHINE, "running", machine_is_running, true}, {SUBJECT_MACHINE, "ready", machine_is_ready, true},
};

static int find_goal(SubjectType type, const char *wanted, const Goal **ret, Error *error) {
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
        return usage_error(error, "only a host or a machine can be waited for");
    AUTO(free) char *choices = string_list_join(&names, ", ");
    return usage_error(error, "for a %s, --for must be one of %s, not \"%s\"", subject_type_names[type], choices,
                       wanted);
}

typedef struct Waiter {
    const Cli *cli;
    Reader reader;
    const Goal *goal;
    StringMap shown;      /* the latest line about each link */
    Usec controller_owes; /* since when the chain has stopped at the controller, or 0 */
} Waiter;

static void waiter_clear(Waiter *waiter) {
    reader_clear(&waiter->reader);
    string_map_clear(&waiter->shown);
}
DEFINE_AUTO_CLEAR(Waiter, waiter_clear)

static bool is_news(Waiter *waiter, const char *key, const char *text) {
    bool differs = !streq(string_map_get(&waiter->shown, key), text);
    string_map_set(&waiter->shown, key, text);
    return differs && !waiter->cli->json;
}

static void show_progress(Waiter *waiter) {
    const Explanation *explanation = &waiter->reader.explanation;
    FOR_EACH(link, &explanation->links) {
        AUTO(free) char *text = xasprintf("%s %s", link_state_names[link->state], link->message ?: "");
        if (link->state == LINK_NOT_REACHED || !is_news(waiter, link->name, text))
            continue;
        explanation_view_print_link(link);
        if (link->state == LINK_BROKEN)
            explanation_view_print_remedy(waiter->cli, explanation, link);
    }
}

/* 1 if the goal is reached, 0 to go on, or a failure. On 0 the error says what is waited for. */
static int look(Waiter *waiter, Error *error) {
    const Goal *goal = waiter->goal;
    int r = reader_explain(&waiter->reader, error);
    /* An object that is yet to come, or an API server that restarts, is one more thing to wait for. */
    bool may_pass = r == -ENOENT || r == -EIO;
    if (may_pass && is_news(waiter, "", error->message))
        print_line(COLOUR_NONE, "Waiting: %s", error->message);
    if (r < 0)
        return may_pass ? 0 : r;

    const Explanation *explanation = &waiter->reader.explanation;
    const ChainLink *obstacle = explanation_obstacle(explanation);
    if (obstacle)
        error_format(error, 0, "%s: %s", obstacle->name, obstacle->message);
    else
        error_format(error, 0, "it is %s", explanation->phase ?: "new");

    bool is_stale = streq(explanation->stopped_at, controller_link.name);
    waiter->controller_owes = is_stale ? waiter->controller_owes ?: clock_monotonic() : 0;
    if (!is_stale || clock_monotonic() >= waiter->controller_owes + SECOND_LOOK_AFTER)
        show_progress(waiter);
    if (is_stale)
        return 0;

    const Scene scene = scene_of(&waiter->reader.facts, &waiter->reader.subject);
    if (goal->needs_bootstrap && scene.host && scene.host->status.phase == HOST_PHASE_FAILED)
        return error_set(error, ECANCELED, "%s cannot become %s: bootstrap has failed on host %s", explanation->subject,
                         goal->name, explanation->host);
    return goal->is_reached(&scene);
}

static int follow(Waiter *waiter, Usec deadline, Error *error) {
    const Subject *subject = &waiter->reader.subject;
    for (;;) {
        int r = look(waiter, error);
        fflush(stdout);
        if (r != 0)
            return r;
        Usec now = clock_monotonic();
        if (now >= deadline)
            return error_wrap(error, ETIMEDOUT, "%s/%s is still not %s", subject_type_names[subject->type],
                              subject->name, waiter->goal->name);
        Usec pause = waiter->controller_owes ? SECOND_LOOK_AFTER : LOOK_AT_LEAST_EVERY;
        r = reader_await_change(&waiter->reader, MIN(deadline, now + pause), error);
        if (r < 0)
            return r;
    }
}

int wait_for_object(Cli *cli, Usec deadline, Error *error) {
    AUTO(waiter_clear) Waiter waiter = {cli, .reader.watching = true};
    Reader *reader = &waiter.reader;
    if (subject_parse(cli->line.arguments.items, cli->line.arguments.count, &reader->subject, error) < 0)
        return -USAGE_ERRNO;
    int r = find_goal(reader->subject.type, command_line_value(&cli->line, "for"), &waiter.goal, error);
    r = r ?: cli_connect(cli, error);
    if (r < 0)
        return r;
    reader->client = cli->client;
    reader->subject.namespace = cli_namespace(cli);

    r = follow(&waiter, deadline, error);
    if (cli->json && reader->explanation.subject) {
        json_auto_t *document = schema_encode(&explanation_schema, &reader->explanation);
        print_json(document);
    } else if (r > 0) {
        print_line(COLOUR_GREEN, "%s is %s.", reader->explanation.subject, waiter.goal->name);
    }
    return MIN(r, 0);
}
