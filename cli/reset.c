#include <stdio.h>
#include <unistd.h>

#include "cli/commands.h"
#include "cli/operations/order.h"
#include "lib/base/text.h"

static int ask(const Targets *targets, Error *error) {
    if (!isatty(STDIN_FILENO))
        return usage_error(error, "there is no terminal to ask on: add --yes");
    fputs("The release hooks will remove Kubernetes' state, and any etcd data, from:\n", stderr);
    FOR_EACH(host, &targets->hosts) {
        AUTO(free) char *node = host->status.node_name ? text_clean_line(host->status.node_name, 253) : NULL;
        fprintf(stderr, "  %s (%s%s%s)\n", host->meta.name, host_phase_names[host->status.phase],
                node ? ", the Node " : "", node ?: "");
    }
    fputs("Reset? [y/N] ", stderr);
    char line[16] = "";
    const char *answer = fgets(line, sizeof line, stdin) ? text_lower(text_trim(line)) : "";
    return streq(answer, "y") || streq(answer, "yes") ? 0 : error_set(error, ECANCELED, "nothing was reset");
}

static int confirm(const Order *order, Error *error) {
    FOR_EACH(host, &order->targets.hosts)
        if (host->spec.assignment)
            return error_set(error, EBUSY, "%s is not free: delete its Machine, or if that is gone, use `%s release`",
                             host->meta.name, order->cli->program);
    return command_line_has(&order->cli->line, "yes") ? 0 : ask(&order->targets, error);
}

static int run(Cli *cli, Error *error) {
    AUTO(order_clear) Order order = {cli, .spec.reset = json_object(), .confirm = confirm};
    return order_run(&order, error);
}

const Command reset_command = {
    .name = "reset",
    .usage = "[HOST...]",
    .section = COMMAND_FOR_WORK,
    .summary = "Clean up free hosts as after a machine, with the release hooks",
    .details = "This is for a host that has joined a cluster by other means. It lists the hosts, and asks first.",
    .flags =
        (const Flag[]){
            {"yes", 'y', NULL, "do not ask"},
            ORDER_FLAGS,
            {0},
        },
    .max_arguments = ANY_NUMBER,
    .run = run,
};
