#include "cli/commands.h"
#include "cli/explain/links.h"
#include "cli/explain/reader.h"
#include "cli/explain/view.h"
#include "cli/output.h"
#include "lib/base/text.h"

static int run(Cli *cli, Error *error) {
    AUTO(reader_clear) Reader reader = {0};
    if (subject_parse(cli->line.arguments.items, cli->line.arguments.count, &reader.subject, error) < 0)
        return -USAGE_ERRNO;
    int r = cli_connect(cli, error);
    if (r < 0)
        return r;
    reader.client = cli->client;
    reader.subject.namespace = cli_namespace(cli);

    r = reader_explain(&reader, error);
    if (r >= 0 && streq(reader.explanation.stopped_at, controller_link.name))
        r = reader_await_change(&reader, clock_monotonic() + SECOND_LOOK_AFTER, error)
                ?: reader_explain(&reader, error);
    if (r < 0)
        return r;

    if (cli->json) {
        json_auto_t *document = schema_encode(&explanation_schema, &reader.explanation);
        print_json(document);
    } else {
        explanation_view_print(cli, &reader.explanation, reader.facts.now);
    }
    return reader.explanation.state != LINK_OK;
}

const Command explain_command = {
    .name = "explain",
    .usage = "host/NAME | machine/NAME | cluster/NAME",
    .section = COMMAND_FOR_FLEET,
    .summary = "Say why a host, machine or cluster is stuck, and what mends it",
    .details =
        "It walks the chain from the Cluster to the Machine's nodeRef, and stops at the first link that does not\n"
        "hold. The exit status is 0 if all of them do.",
    .min_arguments = 1,
    .max_arguments = 2,
    .run = run,
};
