#include "cli/commands.h"
#include "cli/common/output.h"
#include "cli/operations/order.h"
#include "lib/api/enrollment_token.h"
#include "lib/base/yaml_tree.h"

/* Every host is given the file, so an administrator's kubeconfig would hand them all the cluster. */
static int check_credential(const Cli *cli, const KubeConfig *next, Error *error) {
    AUTO(token_account_clear) TokenAccount account = {0};
    bool is_own = command_line_has(&cli->line, "own-credential");
    if (is_own && cli->line.arguments.count != 1)
        return usage_error(error, "--own-credential is for one host, by name");
    if (is_own || (token_account_from_bearer(next->token, &account) && !next->key_pem))
        return 0;
    return error_set(
        error, EINVAL,
        "the kubeconfig's credential is not an enrollment token, and the hosts would get it: make one with "
        "`%s token create`, or pass --own-credential if it is this one host's",
        cli->program);
}

static int run(Cli *cli, Error *error) {
    const char *source = command_line_value(&cli->line, "to");
    if (!source)
        return usage_error(error, "redirect needs --to FILE");
    AUTO(buffer_clear) Buffer text = {0};
    AUTO(kube_config_clear) KubeConfig next = {0};
    AUTO(order_clear) Order order = {cli, .spec.redirect = NEW(RedirectOrder), .kubeconfig = &text};
    int r = cli_read_input(source, YAML_MAX_BYTES, &text, error);
    r = r ?: kube_config_parse_untrusted(cli_input_name(source), buffer_text(&text), text.size, &next, error);
    r = r ?: check_credential(cli, &next, error) ?: order_run(&order, error);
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
    .details = "An agent keeps its current connection until the next one works and its key is approved there. A later\n"
               "redirect replaces one that waits, and one to the current kubeconfig cancels it. No Node is drained.",
    .flags =
        (const Flag[]){
            {"to", 0, "FILE", "the next kubeconfig, as `token create` prints it; - is standard input"},
            {"own-credential", 0, NULL, "FILE holds the one host's own credential, and no enrollment token"},
            ORDER_FLAGS,
            {0},
        },
    .max_arguments = ANY_NUMBER,
    .run = run,
};
