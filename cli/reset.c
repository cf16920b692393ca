#include "cli/commands.h"
#include "cli/operations/order.h"
#include "lib/base/text.h"

static int confirm(const Order *order, Error *error) {
    int r = order_needs_free_hosts(order, error);
    if (r < 0 || command_line_has(&order->cli->line, "yes"))
        return r;
    AUTO(buffer_clear) Buffer question = {0};
    buffer_append_text(&question, "The release hooks will remove Kubernetes' state, and any etcd data, from:\n");
    FOR_EACH(host, &order->targets.hosts) {
        AUTO(free) char *node = host->status.node_name ? text_clean_line(host->status.node_name, 253) : NULL;
        buffer_printf(&question, "  %s (%s%s%s)\n", host->meta.name, host_phase_names[host->status.phase],
                      node ? ", the Node " : "", node ?: "");
    }
    buffer_append_text(&question, "Reset?");
    return order_ask(question.data, "nothing was reset", error);
}

static int run(Cli *cli, Error *error) {
    AUTO(order_clear) Order order = {cli, .spec.reset = json_object(), .confirm = confirm};
    return order_run(&order, error);
}

const Command reset_command = {
    .name = "reset",
    .usage = "[HOST...]",
    .section = COMMAND_FOR_WORK,
    .summary = "Remove Kubernetes from free hosts, with the release hooks",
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
