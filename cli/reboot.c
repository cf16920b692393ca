#include "cli/commands.h"
#include "cli/operations/order.h"

static int run(Cli *cli, Error *error) {
    AUTO(order_clear) Order order = {cli, .spec.reboot = json_object()};
    return order_run(&order, error);
}

const Command reboot_command = {
    .name = "reboot",
    .usage = "[HOST...]",
    .section = COMMAND_FOR_WORK,
    .summary = "Drain, reboot and uncordon hosts, one after another",
    .details = "A host is done when its agent is back, its checks are no worse, and its Node is Ready.",
    .flags = (const Flag[]){ORDER_FLAGS, {0}},
    .max_arguments = ANY_NUMBER,
    .run = run,
};
