#include <unistd.h>

#include "agent/checks/baseline.h"
#include "cli/commands.h"
#include "cli/common/output.h"
#include "cli/local.h"
#include "lib/api/host.h"
#include "lib/base/text.h"

/* `host` and `changes` may be NULL. */
static void print_accepted(const Cli *cli, const char *host, const char *hash, const char *changes) {
    if (cli->json) {
        json_auto_t *document = json_pack("{s:s*, s:s*, s:s, s:s*}", "namespace", host ? cli_namespace(cli) : NULL,
                                          "host", host, "acceptedHardware", hash, "message", changes);
        print_json(document);
        return;
    }
    print_line(COLOUR_NONE, "The current hardware of %s is now its baseline.", host ?: "this host");
    if (changes)
        print_line(COLOUR_NONE, "Accepted: %s", changes);
}

static int accept_here(const Cli *cli, Error *error) {
    if (geteuid() != 0)
        return error_set(error, EPERM, "only root can see all of the hardware");
    AUTO(local_clear) Local local = {0};
    int r = local_load(cli, &local, error);
    if (r < 0)
        return r;
    AUTO(inventory_clear) Inventory inventory = {0};
    inventory_scan(&inventory, SCAN_EVERYTHING, &local.config.hardware.inventory);
    AUTO(baseline_clear) Baseline baseline = baseline_from_inventory(&inventory);
    r = baseline_write(local.state_dir, &baseline, error);
    if (r < 0)
        return r;
    AUTO(free) char *hash = baseline_hash(&baseline);
    print_accepted(cli, NULL, hash, NULL);
    return 0;
}

static const char *find_changes(const ReportStatus *status) {
    FOR_EACH(check, &status->checks)
        if (streq(check->name, "hardware-drift") && check->result != CHECK_PASS)
            return check->message;
    return NULL;
}

static int accept_in_fleet(Cli *cli, Error *error) {
    int r = cli_host_arguments(cli, error) ?: cli_connect(cli, error);
    if (r < 0)
        return r;
    const char *namespace = cli_namespace(cli), *name = cli->line.arguments.items[0];
    AUTO(report_clear) Report report = {0};
    r = cli_read(cli, &report_kind, name, &report, error);
    if (r == -ENOENT)
        return error_set(error, r, "there is no approved host %s in the namespace %s", name, namespace);
    if (r < 0)
        return r;
    const char *hash = report.status.hardware_hash;
    if (!hash)
        return error_set(error, ENODATA, "%s has not reported its hardware yet", name);

    json_auto_t *patch = json_pack("{s{ss}}", "spec", "acceptedHardware", hash);
    r = kube_request(cli->client, &(KubeRequest){KUBE_MERGE_PATCH, &host_kind, namespace, name, .body = patch}, NULL,
                     error);
    if (r >= 0)
        print_accepted(cli, name, hash, find_changes(&report.status));
    return r;
}

static int run(Cli *cli, Error *error) {
    bool local = command_line_has(&cli->line, "local");
    if (local == (cli->line.arguments.count > 0))
        return usage_error(error, "give either a host's name or --local");
    return local ? accept_here(cli, error) : accept_in_fleet(cli, error);
}

const Command accept_command = {
    .name = "accept",
    .usage = "HOST | --local",
    .section = COMMAND_FOR_FLEET,
    .summary = "Accept a host's current hardware as its baseline",
    .details = "This clears the check hardware-drift. It accepts the hardware of the host's latest report, and no "
               "later change.",
    .flags = (const Flag[]){{"local", 0, NULL, "this host, with no cluster needed"}, FLAG_CONFIG, FLAG_STATE_DIR, {0}},
    .max_arguments = 1,
    .run = run,
};
