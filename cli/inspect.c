#include <stdio.h>
#include <unistd.h>

#include "agent/inventory/scan.h"
#include "cli/commands.h"
#include "cli/common/output.h"
#include "cli/inventory_view.h"
#include "cli/local.h"

static int get_inventory(Cli *cli, Inventory *ret, Error *error) {
    json_auto_t *document = NULL;
    int r = local_ask_agent_first(cli, "/v1/inventory", &document, error);
    if (r < 0)
        return r;
    if (document)
        return schema_decode(&inventory_schema, document, ret, error);

    AUTO(local_clear) Local local = {0};
    r = local_load(cli, &local, error);
    if (r < 0)
        return r;
    AUTO(inventory_clear) Inventory whole = {0};
    inventory_scan(&whole, SCAN_EVERYTHING, &local.config.hardware.inventory);
    *ret = inventory_within_limits(&whole, local.config.hardware.inventory.pci);
    if (geteuid() != 0 && !cli->json)
        fputs("Only root can read serial numbers and memory modules.\n", stderr);
    return 0;
}

static int run(Cli *cli, Error *error) {
    AUTO(inventory_clear) Inventory inventory = {0};
    int r = get_inventory(cli, &inventory, error);
    if (r < 0)
        return r;
    json_auto_t *document = cli->json ? schema_encode(&inventory_schema, &inventory) : NULL;
    if (document)
        print_json(document);
    else
        inventory_view_print(&inventory);
    return 0;
}

const Command inspect_command = {
    .name = "inspect",
    .summary = "Show this host's hardware",
    .details = "It asks the agent. Without one it reads the host itself and runs no program, so what hooks find and\n"
               "the versions of the kubelet and the container runtime are left out.",
    .flags = (const Flag[]){FLAG_LOCAL, FLAG_CONFIG, {0}},
    .run = run,
};
