#include "cli/commands.h"
#include "cli/common/output.h"
#include "cli/status.h"
#include "lib/api/reason.h"
#include "lib/base/file.h"
#include "lib/base/paths.h"
#include "lib/base/text.h"
#include "lib/base/yaml_tree.h"

#define DEFAULT_TIMEOUT_SECONDS 30
#define POLL_INTERVAL MILLISECONDS(100)

static int install(const char *path, const Buffer *text, Error *error) {
    AUTO(free) char *folder = file_folder_of(path);
    return file_make_folders(folder, 0755, error) ?: file_write_durably(path, text->data, text->size, 0600, error);
}

/* A redirect stands until the file changes, so to go back to the same text, the text has to differ. */
static void mark_if_unchanged(const char *path, Buffer *text) {
    AUTO(buffer_clear) Buffer installed = {0};
    if (file_read(path, YAML_MAX_BYTES, &installed, NULL) >= 0 && streq(buffer_text(&installed), buffer_text(text)))
        buffer_append_text(text, "\n# Installed again by `ferrulectl enroll`, which ends any redirect.\n");
}

/* The agent follows the file by itself. */
static int follow_agent(const Cli *cli, const KubeConfig *config, int64_t timeout, Error *error) {
    AUTO(free) char *hash = kube_config_hash(config);
    for (Usec deadline = clock_monotonic() + SECONDS(timeout);; usleep(POLL_INTERVAL)) {
        AUTO(agent_status_clear) AgentStatus status = {0};
        int r = status_ask(cli, &status, error);
        if (r < 0)
            return r;
        const ConnectionStatus *connection = &status.connection;
        bool is_current = streq(connection->kubeconfig_hash, hash);
        Reason reason = reason_parse(connection->reason);
        bool needs_only_approval = reason == REASON_AwaitingApproval || reason == REASON_AwaitingReplacement;
        bool is_good = is_current && (connection->state == CONNECTION_CONNECTED || needs_only_approval);
        bool is_bad = is_current && (reason == REASON_TokenRejected || reason == REASON_RequestDenied);
        if (!is_good && !is_bad && clock_monotonic() < deadline)
            continue;

        status_print(cli, &status);
        if (is_good || timeout == 0)
            return 0;
        return error_set(error, EAGAIN, "the kubeconfig is installed and the agent keeps trying, but so far: %s",
                         is_current ? connection->message ?: "" : "it has not read the file");
    }
}

static int run(Cli *cli, Error *error) {
    const char *source = cli->line.arguments.items[0];
    int64_t timeout = DEFAULT_TIMEOUT_SECONDS;
    AUTO(buffer_clear) Buffer text = {0};
    AUTO(kube_config_clear) KubeConfig config = {0};
    int r = cli_duration_flag(cli, "timeout", &timeout, error) ?: cli_read_input(source, YAML_MAX_BYTES, &text, error);
    r = r ?: kube_config_parse(cli_input_name(source), buffer_text(&text), text.size, &config, error);
    if (r < 0)
        return r;

    AUTO(agent_status_clear) AgentStatus status = {0};
    int asked = status_ask(cli, &status, error);
    if (asked < 0 && (asked != -ECONNREFUSED || command_line_has(&cli->line, "socket")))
        return asked;
    const char *path = status.connection.kubeconfig ?: PATH_KUBECONFIG;
    AUTO(free) char *hash = kube_config_hash(&config);
    if (status.report.redirect || !streq(status.connection.kubeconfig_hash, hash))
        mark_if_unchanged(path, &text);
    r = install(path, &text, error);
    if (r < 0 || asked >= 0)
        return r ?: follow_agent(cli, &config, timeout, error);

    json_auto_t *document = json_pack("{s:{s:s}}", "connection", "kubeconfig", path);
    if (cli->json)
        print_json(document);
    else
        print_line(COLOUR_NONE, "Installed %s. No agent is running: it will enroll when it starts.", path);
    return 0;
}

const Command enroll_command = {
    .name = "enroll",
    .usage = "FILE",
    .summary = "Point this host at a management cluster, or at another one",
    .details = "FILE, or - for standard input, is what `ferrulectl token create` printed, or an existing kubeconfig.\n"
               "The host keeps its key, and nothing that runs on it is touched.",
    .flags =
        (const Flag[]){
            {"timeout", 0, "DURATION", "how long to wait for the cluster's answer; 0 not to wait (default: 30s)"},
            {0},
        },
    .min_arguments = 1,
    .max_arguments = 1,
    .run = run,
};
