#include "cli/commands.h"
#include "cli/common/output.h"
#include "cli/operations/order.h"
#include "lib/base/yaml_tree.h"

static int run(Cli *cli, Error *error) {
    const char *source = command_line_value(&cli->line, "to");
    if (!source)
        return usage_error(error, "redirect needs --to FILE");
    AUTO(buffer_clear) Buffer text = {0};
    AUTO(kube_config_clear) KubeConfig next = {0};
    AUTO(order_clear) Order order = {cli, .spec.redirect = NEW(RedirectOrder), .kubeconfig = &text};
    int r = cli_read_input(source, YAML_MAX_BYTES, &text, error);
    r = r ?: kube_config_parse_untrusted(cli_input_name(source), buffer_text(&text), text.size, &next, error);
    r = r ?: order_run(&order, error);
    if (r >= 0 && !cli->json && !command_line_has(&cli->line, "dry-run"))
        print_line(COLOUR_NONE,
                   "Each agent switches to the namespace %s at %s once that works and its key is approved there. Until "
                   "then, `%s explain HOST` says what it waits for.",
                   next.namespace, next.server, cli->program);
    return r;
}

const Command redirect_command = {
    .name = "redirect",
    .usage = "[HOST...]",
    .section = COMMAND_FOR_WORK,
    .summary = "Move hosts to another address, certificate authority, namespace or cluster",
    .details = "An agent keeps its present connection until the next one works and its key is approved there. A later\n"
               "redirect replaces one that waits, and one to the present kubeconfig cancels it. No Node is drained.",
    .flags =
        (const Flag[]){
            {"to", 0, "FILE", "the next kubeconfig, as `token create` prints it; - is standard input"},
            ORDER_FLAGS,
            {0},
        },
    .max_arguments = ANY_NUMBER,
    .run = run,
};
