#include <stdio.h>

#include "cli/commands.h"
#include "cli/common/output.h"
#include "cli/operations/order.h"
#include "lib/api/inventory.h"
#include "lib/base/log.h"
#include "lib/base/text.h"

typedef LIST_OF(const Disk *) ChosenDisks;

typedef struct WipeRequest {
    Order order; /* first, so that confirm() finds the rest */
    Inventory inventory;
    ChosenDisks disks;
} WipeRequest;

static void wipe_request_clear(WipeRequest *request) {
    order_clear(&request->order);
    inventory_clear(&request->inventory);
    free(request->disks.items);
}
DEFINE_AUTO_CLEAR(WipeRequest, wipe_request_clear)

static int read_inventory(const Cli *cli, const char *host, Inventory *ret, Error *error) {
    json_auto_t *report = NULL;
    int r = cli_get(cli, &host_kind, host, NULL, error) ?: cli_get(cli, &report_kind, host, &report, error);
    const json_t *inventory = json_at(report, "status.inventory");
    if (r >= 0 && !inventory)
        return error_set(error, ENODATA, "%s has not reported its disks yet", host);
    return r ?: schema_decode(&inventory_schema, inventory, ret, error);
}

/* What an order calls the disk; NULL if nothing tells it from the host's others. Namespaces share a serial number. */
static const char *find_identity(const Inventory *inventory, const Disk *disk) {
    const char *const identities[] = {disk->serial, disk->wwn};
    FOR_EACH_IN_ARRAY(identity, identities) {
        size_t count = 0;
        FOR_EACH(other, &inventory->disks)
            count += disk_has_identity(other, *identity);
        if (count == 1)
            return *identity;
    }
    return NULL;
}

static const char *find_obstacle(const Inventory *inventory, const Disk *disk) {
    if (disk->in_use && !disk->dormant)
        return "it is in use";
    if (disk->read_only)
        return "it is read-only";
    return find_identity(inventory, disk) ? NULL : "it has no serial number or WWN of its own";
}

static void choose(WipeRequest *request, const Disk *disk) {
    StringList *identities = &request->order.spec.wipe->disks;
    const char *identity = find_identity(&request->inventory, disk);
    if (string_list_contains(identities, identity))
        return;
    string_list_add(identities, identity);
    *LIST_APPEND(&request->disks) = disk;
}

static int choose_all(WipeRequest *request, Error *error) {
    if (string_list_contains(&request->inventory.truncated, "disks"))
        return error_set(error, E2BIG, "the host has more disks than its report lists: name them");
    FOR_EACH(disk, &request->inventory.disks) {
        bool is_local = !disk_is_remote(disk->transport) && !streq(disk->transport, "usb") && !disk->removable;
        const char *obstacle = find_obstacle(&request->inventory, disk)
                                   ?: is_local ? NULL
                                               : "it is not a fixed, local disk";
        AUTO(free) char *name = text_clean_line(disk->name ?: "", INVENTORY_MAX_TEXT_BYTES);
        if (obstacle)
            log_info("leaving out %s: %s", name, obstacle);
        else
            choose(request, disk);
    }
    return request->disks.count > 0 ? 0 : error_set(error, ENOENT, "the host has no disk that can be wiped");
}

static bool is_called(const Disk *disk, const char *word) {
    const char *digits = text_after_prefix(word, "0x"); /* as lsblk prints a WWN */
    return disk_has_identity(disk, word) || streq(disk->path, word) ||
           streq(disk->name, text_after_prefix(word, "/dev/") ?: word) ||
           (digits && streq(text_after_prefix(disk->wwn, "naa."), digits));
}

static int choose_named(WipeRequest *request, const char *host, const char *word, Error *error) {
    const Disk *disk = NULL;
    FOR_EACH(each, &request->inventory.disks) {
        if (disk && is_called(each, word))
            return error_set(error, EINVAL, "several disks of %s go by \"%s\": give a WWN or a name", host, word);
        disk = is_called(each, word) ? each : disk;
    }
    if (!disk)
        return error_set(error, ENOENT, "%s has no disk \"%s\": see `%s hosts %s`", host, word,
                         request->order.cli->program, host);
    const char *obstacle = find_obstacle(&request->inventory, disk);
    if (obstacle)
        return error_set(error, EBUSY, "%s cannot be wiped: %s", word, obstacle);
    choose(request, disk);
    return 0;
}

static char *describe_contents(const Host *host, const Disk *disk) {
    Buffer text = {0};
    buffer_append_text(&text, disk->contents ?: "unknown");
    if (disk->label)
        buffer_printf(&text, " \"%s\"", disk->label);
    FOR_EACH(kept, &host->spec.kept_disks)
        if (streq(kept->serial, disk->serial) && streq(kept->wwn, disk->wwn))
            buffer_printf(&text, ", kept as %s for %s", kept->name, kept->group);
    return buffer_take(&text);
}

static void print_disks(const WipeRequest *request, const Host *host) {
    AUTO(table_clear) Table table = {0};
    table_add_heading(&table, "DISK", "SERIAL OR WWN", "SIZE", "TRANSPORT", "MODEL", "HOLDS");
    FOR_EACH(item, &request->disks) {
        const Disk *disk = *item;
        AUTO(free) char *size = text_format_bytes(disk->size_bytes), *contents = describe_contents(host, disk);
        table_add_row(&table, disk->name, find_identity(&request->inventory, disk), size, disk->transport, disk->model,
                      contents);
    }
    table_print(&table);
    fflush(stdout);
}

static int confirm(const Order *order, Error *error) {
    const WipeRequest *request = (const WipeRequest *)order;
    const Host *host = &order->targets.hosts.items[0];
    int r = order_needs_free_hosts(order, error);
    if (r >= 0 && !order->cli->json)
        print_disks(request, host);
    if (r < 0 || command_line_has(&order->cli->line, "yes"))
        return r;
    AUTO(free) char *question =
        xasprintf("All data on %zu disk%s of %s will be lost. %s?", request->disks.count,
                  plural((int64_t)request->disks.count), host->meta.name, wipe_method_names[order->spec.wipe->method]);
    return order_ask(question, "nothing was wiped", error);
}

static int run(Cli *cli, Error *error) {
    AUTO(wipe_request_clear) WipeRequest request = {{cli, .spec.wipe = NEW(WipeOrder), .confirm = confirm}};
    request.order.spec.wipe->method = command_line_has(&cli->line, "erase") ? WIPE_EVERY_BLOCK : WIPE_SIGNATURES;
    AUTO(string_list_clear) StringList words = {0};
    for (; cli->line.arguments.count > 1; LIST_DELETE(&cli->line.arguments, 1))
        string_list_add(&words, cli->line.arguments.items[1]);
    if ((words.count > 0) == command_line_has(&cli->line, "all-disks"))
        return usage_error(error, "say which disks in one way: by name, or with --all-disks");

    int r = cli_host_arguments(cli, error);
    const char *host = cli->line.arguments.items[0];
    r = r ?: cli_connect(cli, error) ?: read_inventory(cli, host, &request.inventory, error);
    if (r >= 0 && words.count == 0)
        r = choose_all(&request, error);
    FOR_EACH(word, &words)
        r = r ?: choose_named(&request, host, *word, error);
    return r ?: order_run(&request.order, error);
}

const Command wipe_command = {
    .name = "wipe",
    .usage = "HOST [DISK...]",
    .section = COMMAND_FOR_WORK,
    .summary = "Make disks of a free host blank",
    .details = "DISK is a serial number, WWN, path or name such as sdb. It shows what each holds, and asks first.\n"
               "Without --erase, only signatures go, and the data can still be read from the device.",
    .flags =
        (const Flag[]){
            {"erase", 0, NULL, "zero every block, and read it back"},
            {"all-disks", 0, NULL, "every fixed, local disk on which nothing is mounted"},
            {"yes", 'y', NULL, "do not ask"},
            {"timeout", 0, "DURATION", "the longest time without progress (default: 1h)"},
            ORDER_WAIT_FLAGS,
            {0},
        },
    .min_arguments = 1,
    .max_arguments = ANY_NUMBER,
    .run = run,
};
