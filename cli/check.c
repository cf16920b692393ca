#include <stdio.h>

#include "agent/checks/checks.h"
#include "agent/hardware/hardware.h"
#include "agent/host/node_name.h"
#include "cli/checks_view.h"
#include "cli/commands.h"
#include "cli/common/output.h"
#include "cli/local.h"

static int check_here(Cli *cli, ReportStatus *ret, Error *error) {
    AUTO(local_clear) Local local = {0};
    int r = local_load(cli, &local, error) ?: cli_make_loop(cli, error);
    if (r < 0)
        return r;

    KubeletEvidence kubelet = kubelet_evidence_read();
    HostFacts facts = {.joined = kubelet.certificate_name};
    kubelet_evidence_clear(&kubelet);

    AUTO(systemd_free) Systemd *systemd = systemd_new(cli->loop);
    const Executor children = {cli->loop};
    HardwareOptions options = {
        .settings = &local.config.hardware,
        .facts = &facts,
        .state_dir = local.state_dir,
        .hooks_dir = command_line_value(&cli->line, "hooks-dir"),
        .profile_hooks = &local.profile_hooks,
        .systemd = systemd,
        .executor = &children,
        .read_only = true,
    };
    AUTO(hardware_free) Hardware *hardware = hardware_new(cli->loop, &options);
    while (r >= 0 && hardware_is_busy(hardware))
        r = sd_event_run(cli->loop, UINT64_MAX);
    if (r < 0)
        return error_set_errno(error, r, "cannot wait for the hooks");
    const HardwareState *state = hardware_state(hardware);
    schema_copy(&report_status_schema, &(ReportStatus){state->ready, state->checks}, ret);
    return 0;
}

static int run(Cli *cli, Error *error) {
    json_auto_t *answer = NULL;
    AUTO(report_status_clear) ReportStatus status = {0};
    int r = local_ask_agent_first(cli, "/v1/status", &answer, error);
    if (r >= 0)
        r = answer ? schema_decode(&report_status_schema, answer, &status, error) : check_here(cli, &status, error);
    if (r < 0)
        return r;

    if (cli->json) {
        json_auto_t *document = schema_encode(&report_status_schema, &(ReportStatus){status.ready, status.checks});
        print_json(document);
    } else {
        checks_view_print(&status.checks);
        putchar('\n');
        print_line(status.ready ? COLOUR_GREEN : COLOUR_RED, "This host is %s.", status.ready ? "ready" : "not ready");
    }
    return status.ready ? 0 : 1;
}

const Command check_command = {
    .name = "check",
    .summary = "Show whether this host is ready to be a Node; exit 1 if it is not",
    .details = "It asks the agent. Without one it runs the checks and the inspect hooks itself, and stores nothing.",
    .flags =
        (const Flag[]){
            FLAG_LOCAL,
            FLAG_CONFIG,
            FLAG_STATE_DIR,
            {"hooks-dir", 0, "DIR", "with no agent: the hooks, in place of the usual two folders"},
            {0},
        },
    .run = run,
};
