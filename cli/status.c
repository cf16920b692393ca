#include "cli/status.h"

#include "cli/commands.h"
#include "cli/common/output.h"
#include "lib/base/text.h"

int status_ask(const Cli *cli, AgentStatus *ret, Error *error) {
    json_auto_t *document = NULL;
    return cli_ask_agent(cli, "/v1/status", &document, error) ?: agent_status_decode(document, ret, error);
}

static void add_line(Table *table, const char *label, Colour colour, const char *text) {
    if (text_is_empty(text))
        return;
    table_add_heading(table, label);
    table_add_cell(table, colour, "%s", text);
}

static void add_readiness(Table *table, const ReportStatus *report) {
    add_line(table, "Ready", report->ready ? COLOUR_GREEN : COLOUR_RED, report->ready ? "yes" : "no");
    FOR_EACH(check, &report->checks) {
        if (check->ignored || (check->result != CHECK_FAIL && check->result != CHECK_WARN))
            continue;
        table_add_row(table, "");
        table_add_cell(table, colour_of_check(check->result), "%s %s: %s", check_result_names[check->result],
                       check->name, check->message ?: "");
    }
}

static void add_node(Table *table, const NodeIdentity *node) {
    static const char *const sources[][2] = {
        {"Configuration", "the configuration"},
        {"KubeletCertificate", "the kubelet's certificate"},
        {"KubeletFlag", "the kubelet's flags"},
        {"Hostname", "the host name"},
    };
    const char *source = node->source ?: "";
    FOR_EACH_IN_ARRAY(known, sources)
        if (streq((*known)[0], node->source))
            source = (*known)[1];
    table_add_heading(table, "Node");
    table_add_cell(table, COLOUR_NONE, "%s (from %s), %s", node->name ?: "no name", source,
                   node->joined ? "joined" : "not joined");
}

static void add_connection(Table *table, const ConnectionStatus *connection) {
    static const Colour colours[] = {[CONNECTION_CONNECTING] = COLOUR_YELLOW,
                                     [CONNECTION_ENROLLING] = COLOUR_YELLOW,
                                     [CONNECTION_CONNECTED] = COLOUR_GREEN,
                                     [CONNECTION_DISCONNECTED] = COLOUR_RED};
    table_add_heading(table, "Cluster");
    table_add_cell(table, colours[connection->state], "%s%s%s", connection_state_names[connection->state],
                   connection->server ? ", " : "", connection->server ?: "");
    add_line(table, "", COLOUR_NONE, connection->message);
    if (connection->last_heartbeat.seconds) {
        AUTO(free) char *age = clock_format_duration(timestamp_now().seconds - connection->last_heartbeat.seconds);
        table_add_heading(table, "Heartbeat");
        table_add_cell(table, COLOUR_NONE, "%s ago", age);
    }
}

static void add_identity(Table *table, const IdentityStatus *identity) {
    add_line(table, "Key", COLOUR_NONE, identity->fingerprint);
    if (identity->certificate_expires.seconds) {
        AUTO(free) char *expires = timestamp_format(identity->certificate_expires);
        table_add_heading(table, "Certificate");
        table_add_cell(table, COLOUR_NONE, "valid until %s", expires);
    }
    add_line(table, "", COLOUR_YELLOW, identity->warning);
}

static void add_work(Table *table, const char *label, const WorkResult *work) {
    bool failed = work->state == WORK_FAILED || work->state == WORK_RELEASE_FAILED;
    table_add_heading(table, label);
    table_add_cell(table, failed ? COLOUR_RED : COLOUR_NONE, "%s (%s)", work_state_names[work->state], work->id ?: "");
    add_line(table, "", COLOUR_NONE, work->message);
}

static void add_redirect(Table *table, const RedirectStatus *redirect) {
    table_add_heading(table, "Redirect");
    table_add_cell(table, COLOUR_YELLOW, "Pending, %s, namespace %s", redirect->server ?: "",
                   redirect->namespace ?: "");
    add_line(table, "", COLOUR_NONE, redirect->message);
}

static void print_for_people(const AgentStatus *status) {
    AUTO(table_clear) Table table = {0};
    if (status->name) {
        table_add_heading(&table, "Host");
        table_add_cell(&table, COLOUR_NONE, "%s/%s%s%s", status->namespace ?: "", status->name,
                       status->phase ? ", " : "", status->phase ?: "");
    }
    add_readiness(&table, &status->report);
    add_node(&table, &status->report.node);
    if (status->report.assignment)
        add_work(&table, "Assignment", status->report.assignment);
    FOR_EACH(work, &status->report.work)
        add_work(&table, "Operation", work);
    add_connection(&table, &status->connection);
    if (status->report.redirect)
        add_redirect(&table, status->report.redirect);
    add_identity(&table, &status->identity);
    add_line(&table, "Agent", COLOUR_NONE, status->report.agent_version);
    add_line(&table, "Not reloaded", COLOUR_RED, status->configuration_error);
    table_print(&table);
}

void status_print(const Cli *cli, const AgentStatus *status) {
    json_auto_t *document = cli->json ? agent_status_encode(status) : NULL;
    if (document)
        print_json(document);
    else
        print_for_people(status);
}

/* Its --json is the agent's own document, with any fields of a newer agent. */
static int run(Cli *cli, Error *error) {
    json_auto_t *document = NULL;
    AUTO(agent_status_clear) AgentStatus status = {0};
    int r = cli_ask_agent(cli, "/v1/status", &document, error) ?: agent_status_decode(document, &status, error);
    if (r < 0)
        return r;
    if (cli->json)
        print_json(document);
    else
        print_for_people(&status);
    return 0;
}

const Command status_command = {
    .name = "status",
    .summary = "Show whether this host is ready and connected, and what it waits for",
    .run = run,
};
