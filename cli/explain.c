#include "cli/commands.h"
#include "cli/common/output.h"
#include "cli/explain/checkpoints.h"
#include "cli/explain/explainer.h"
#include "cli/explain/view.h"
#include "lib/base/text.h"

static int run(Cli *cli, Error *error) {
    AUTO(explainer_clear) Explainer explainer = {0};
    if (subject_parse(cli->line.arguments.items, cli->line.arguments.count, &explainer.subject, error) < 0)
        return -USAGE_ERRNO;
    int r = cli_connect(cli, error);
    if (r < 0)
        return r;
    explainer.client = cli->client;
    explainer.subject.namespace = cli_namespace(cli);

    r = explainer_run(&explainer, error);
    if (r >= 0 && streq(explainer.explanation.stopped_at, controller_checkpoint.name))
        r = explainer_await_change(&explainer, clock_monotonic() + SECOND_LOOK_AFTER, error)
                ?: explainer_run(&explainer, error);
    if (r < 0)
        return r;

    if (cli->json) {
        json_auto_t *document = schema_encode(&explanation_schema, &explainer.explanation);
        print_json(document);
    } else {
        explanation_view_print(cli, &explainer.explanation, explainer.facts.now);
    }
    return explainer.explanation.state != FINDING_OK;
}

const Command explain_command = {
    .name = "explain",
    .usage = "host/NAME | machine/NAME | machinedeployment/NAME | cluster/NAME | operation/NAME",
    .section = COMMAND_FOR_FLEET,
    .summary = "Say why a host, machine, rollout, cluster or operation is stuck, and what fixes it",
    .details =
        "It checks each step from the Cluster to the Machine's nodeRef, and stops at the first that fails or waits.\n"
        "The exit status is 0 if none does.",
    .min_arguments = 1,
    .max_arguments = 2,
    .run = run,
};
