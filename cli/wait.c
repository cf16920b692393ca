#include <stdio.h>
#include <unistd.h>

#include "cli/commands.h"
#include "cli/common/output.h"
#include "cli/status.h"
#include "cli/wait_object.h"
#include "lib/api/host.h"
#include "lib/base/text.h"

#define POLL_INTERVAL MILLISECONDS(250)

/* What stands in the way, for a person; NULL if nothing does. */
typedef char *(*FindObstacle)(const AgentStatus *status);

static char *obstacle_to_ready(const AgentStatus *status) {
    if (status->report.ready)
        return NULL;
    AUTO(string_list_clear) StringList failures = {0};
    FOR_EACH(check, &status->report.checks)
        if (check->result == CHECK_FAIL && !check->ignored)
            string_list_take(&failures, xasprintf("%s: %s", check->name, check->message ?: "fails"));
    return failures.count > 0 ? string_list_join(&failures, "; ") : xstrdup("the checks have not finished");
}

static char *obstacle_to_connected(const AgentStatus *status) {
    return status->connection.state == CONNECTION_CONNECTED ? NULL : xstrdup(status->connection.message ?: "");
}

static char *obstacle_to_provisioned(const AgentStatus *status) {
    if (streq(status->phase, host_phase_names[HOST_PHASE_PROVISIONED]))
        return NULL;
    if (status->connection.state != CONNECTION_CONNECTED)
        return obstacle_to_connected(status);
    const WorkResult *assignment = status->report.assignment;
    const char *phase = status->phase ?: host_phase_names[HOST_PHASE_PENDING];
    if (assignment && assignment->message)
        return xasprintf("the host is %s: %s", phase, assignment->message);
    return xasprintf("the host is %s; `ferrulectl explain -n %s host/%s`, run against the cluster, says why", phase,
                     status->namespace, status->name);
}

typedef struct LocalGoal {
    const char *name;
    FindObstacle find_obstacle;
    bool needs_bootstrap;
} LocalGoal;

static const LocalGoal goals[] = {
    {"ready", obstacle_to_ready},
    {"connected", obstacle_to_connected},
    {"provisioned", obstacle_to_provisioned, true},
};

static int wait_for_this_host(const Cli *cli, const LocalGoal *goal, Usec deadline, Error *error) {
    AUTO(free) char *shown = NULL;
    for (;; usleep(POLL_INTERVAL)) {
        AUTO(agent_status_clear) AgentStatus status = {0};
        int r = status_ask(cli, &status, error);
        if (r == -EACCES)
            return r;
        /* An agent that is starting or restarting is one more thing to wait for. */
        AUTO(free) char *obstacle = r < 0 ? xstrdup(error->message) : goal->find_obstacle(&status);
        bool has_failed = goal->needs_bootstrap && streq(status.phase, host_phase_names[HOST_PHASE_FAILED]);
        if (obstacle && !has_failed && clock_monotonic() < deadline) {
            if (!cli->json && !streq(obstacle, shown))
                print_line(COLOUR_NONE, "Waiting: %s", obstacle);
            fflush(stdout);
            string_set(&shown, obstacle);
            continue;
        }

        if (cli->json && r >= 0)
            status_print(cli, &status);
        if (has_failed)
            return error_set(error, ECANCELED, "this host cannot become %s: %s", goal->name, obstacle);
        if (obstacle)
            return error_set(error, ETIMEDOUT, "this host is still not %s: %s", goal->name, obstacle);
        if (!cli->json)
            print_line(COLOUR_GREEN, "This host is %s.", goal->name);
        return 0;
    }
}

static int run(Cli *cli, Error *error) {
    int64_t timeout = -1;
    int r = cli_duration_flag(cli, "timeout", &timeout, error);
    if (r < 0)
        return r;
    Usec deadline = timeout < 0 ? UINT64_MAX : clock_monotonic() + SECONDS(timeout);
    if (cli->line.arguments.count > 0)
        return wait_for_object(cli, deadline, error);

    const char *wanted = command_line_value(&cli->line, "for") ?: "ready";
    FOR_EACH_IN_ARRAY(goal, goals)
        if (strcasecmp(goal->name, wanted) == 0)
            return wait_for_this_host(cli, goal, deadline, error);
    return usage_error(error, "--for must be ready, connected or provisioned, not \"%s\"", wanted);
}

const Command wait_command = {
    .name = "wait",
    .usage = "[host/NAME | machine/NAME | operation/NAME]",
    .summary = "Wait for this host, or a fleet's host, machine or operation, and say what it waits for",
    .details =
        "For a named host, --for can also be available, or free: without a machine. For a machine it is running\n"
        "(the default) or ready. An operation is followed until it has ended. A failed bootstrap ends the wait.",
    .flags =
        (const Flag[]){
            {"for", 0, "STATE", "ready (the default), connected or provisioned"},
            {"timeout", 0, "DURATION", "give up after this long, such as 90s or 10m (default: never)"},
            {0},
        },
    .max_arguments = 2,
    .run = run,
};
