#include <stdio.h>

#include "cli/checks_view.h"
#include "cli/commands.h"
#include "cli/hosts_view.h"
#include "cli/inventory_view.h"
#include "lib/base/log.h"
#include "lib/base/text.h"
#include "lib/kube/cache.h"

typedef struct Listing {
    KubeScope scope;
    HostColumns columns;
    bool json;
    bool names_only;

    KubeCache *cache;
    Table table;
    bool following;
    char *problem;
} Listing;

static void listing_clear(Listing *listing) {
    kube_cache_free(listing->cache);
    kube_cache_free(listing->columns.reports);
    near_misses_clear(&listing->columns.near_misses);
    table_clear(&listing->table);
    free(listing->problem);
}
DEFINE_AUTO_CLEAR(Listing, listing_clear)

static bool is_table(const Listing *listing) {
    return !listing->json && !listing->names_only;
}

static void print_event(Listing *listing, const char *type, const Host *host) {
    if (is_table(listing)) {
        hosts_view_add_row(&listing->table, listing->columns, host, streq(type, "DELETED"));
    } else if (listing->json) {
        json_auto_t *event = json_pack("{s:s, s:o}", "type", type, "object", hosts_view_encode(host));
        print_json_line(event);
    } else {
        print_line(COLOUR_NONE, "ferrulehost/%s", host->meta.name);
    }
}

static void print_list(Listing *listing, const HostList *hosts, bool watch) {
    if (listing->json && !watch) {
        json_t *items = json_array();
        FOR_EACH(host, hosts)
            json_array_append_new(items, hosts_view_encode(*host));
        json_auto_t *document = json_pack("{s:o, s:o}", "items", items, "totals", hosts_view_encode_totals(hosts));
        print_json(document);
        return;
    }
    bool has_heading = is_table(listing) && (watch || hosts->count > 0);
    if (has_heading)
        hosts_view_add_heading(&listing->table, listing->columns);
    FOR_EACH(host, hosts)
        print_event(listing, "ADDED", *host);
    table_flush(&listing->table);
    if (has_heading && !watch) {
        putchar('\n');
        hosts_view_print_totals(hosts);
    } else if (hosts->count == 0 && !watch) {
        fprintf(stderr, "No hosts found in %s%s.\n", listing->scope.namespace ? "the namespace " : "any namespace",
                listing->scope.namespace ?: "");
    }
}

static void on_change(const void *before, const void *after, void *userdata) {
    Listing *listing = userdata;
    if (!listing->following)
        return;
    const char *problem = kube_cache_state(listing->cache)->problem;
    if (before && after && is_table(listing) && hosts_view_look_alike(listing->columns, before, after))
        return;
    if (after)
        print_event(listing, before ? "MODIFIED" : "ADDED", after);
    else if (before)
        print_event(listing, "DELETED", before);
    else if (problem && !streq(problem, listing->problem))
        log_warning("%s; trying again", problem);
    string_set(&listing->problem, problem);
    table_flush(&listing->table);
}

static void on_report_change(const void *before, const void *after, void *userdata) {
    Listing *listing = userdata;
    const Report *report = after;
    if (!listing->following || !report || streq(hosts_view_redirect(before), hosts_view_redirect(report)))
        return;
    const Host *host = kube_cache_get(listing->cache, report->meta.namespace, report->meta.name);
    if (host && is_table(listing))
        print_event(listing, "MODIFIED", host);
    table_flush(&listing->table);
}

static bool is_loading(const KubeCache *cache) {
    return cache && !kube_cache_state(cache)->synced && !kube_cache_state(cache)->problem;
}

static int run_loop_once(Cli *cli, Error *error) {
    int r = sd_event_run(cli->loop, UINT64_MAX);
    return r < 0 ? error_set_errno(error, r, "the event loop failed") : 0;
}

static int list_hosts(Cli *cli, Listing *listing, Error *error) {
    listing->cache = kube_cache_new(cli->client, &listing->scope);
    kube_cache_subscribe(listing->cache, on_change, listing);
    /* Reports are large, so the usual table does without them. */
    if (listing->columns.wide) {
        const KubeScope reports = {&report_kind, listing->scope.namespace, listing->scope.name};
        listing->columns.reports = kube_cache_new(cli->client, &reports);
        kube_cache_subscribe(listing->columns.reports, on_report_change, listing);
    }
    const KubeCacheState *state = kube_cache_state(listing->cache);
    int r = 0;
    while (r >= 0 && (is_loading(listing->cache) || is_loading(listing->columns.reports)))
        r = run_loop_once(cli, error);
    if (r < 0)
        return r;
    if (state->problem_status == 404)
        return error_set(error, ENOENT, "Ferrule is not installed in this cluster: it has no kind FerruleHost");
    if (!state->synced)
        return error_set(error, EIO, "%s", state->problem);

    HostList hosts = {0};
    KUBE_CACHE_FOR_EACH(Host, host, listing->cache) {
        *LIST_APPEND(&hosts) = host;
        near_misses_add(&listing->columns.near_misses, host);
    }
    hosts_view_sort(&hosts);
    listing->following = command_line_has(&cli->line, "watch");
    print_list(listing, &hosts, listing->following);
    free(hosts.items);

    /* Until it is interrupted, or its reader goes away. */
    while (r >= 0 && listing->following && fflush(stdout) == 0 && !ferror(stdout))
        r = run_loop_once(cli, error);
    return r;
}

static int print_report(const json_t *report, const ReportStatus *status, Error *error) {
    const json_t *found = json_at(report, "status.inventory");
    putchar('\n');
    if (!found) {
        print_line(COLOUR_DIM, "Its agent has not reported yet.");
        return 0;
    }
    AUTO(inventory_clear) Inventory inventory = {0};
    int r = schema_decode(&inventory_schema, found, &inventory, error);
    if (r < 0)
        return error_wrap(error, r, "the host's FerruleReport");
    inventory_view_print(&inventory);
    putchar('\n');
    checks_view_print(&status->checks);
    return 0;
}

static int show_host(Cli *cli, const Listing *listing, Error *error) {
    const char *namespace = listing->scope.namespace, *name = listing->scope.name;
    json_auto_t *report = NULL;
    AUTO(host_clear) Host host = {0};
    int r = cli_read(cli, &host_kind, name, &host, error);
    if (r == -ENOENT)
        return error_set(error, ENOENT, "there is no host %s in the namespace %s", name, namespace);
    if (r < 0)
        return r;
    r = cli_get(cli, &report_kind, name, &report, error);
    if (r < 0 && r != -ENOENT)
        return r;

    if (listing->json) {
        json_auto_t *document =
            json_pack("{s:o, s:O*}", "host", hosts_view_encode(&host), "report", json_at(report, "status"));
        print_json(document);
        return 0;
    }
    AUTO(report_status_clear) ReportStatus status = {0};
    const json_t *reported = json_at(report, "status");
    r = reported ? schema_decode(&report_status_schema, reported, &status, error) : 0;
    hosts_view_print_status(&host, status.redirect);
    return r < 0 ? error_wrap(error, r, "the host's FerruleReport") : print_report(report, &status, error);
}

static int read_options(const Cli *cli, Listing *listing, Error *error) {
    const char *format = command_line_value(&cli->line, "output");
    const char *name = cli->line.arguments.count > 0 ? cli->line.arguments.items[0] : NULL;
    *listing = (Listing){
        .scope = {&host_kind, .name = name, .label_selector = command_line_value(&cli->line, "selector")},
        .columns = {command_line_has(&cli->line, "all-namespaces"), streq(format, "wide")},
        .json = cli->json || streq(format, "json"),
        .names_only = streq(format, "name"),
    };
    if (format && !listing->columns.wide && !listing->names_only && !streq(format, "json"))
        return usage_error(error, "--output must be wide, name or json, not \"%s\"", format);
    if (name && (listing->columns.namespace || listing->scope.label_selector))
        return usage_error(error, "a name goes with neither --all-namespaces nor --selector");
    return 0;
}

static int run(Cli *cli, Error *error) {
    AUTO(listing_clear) Listing listing = {0};
    int r = cli_host_arguments(cli, error) ?: read_options(cli, &listing, error) ?: cli_connect(cli, error);
    if (r < 0)
        return r;
    listing.scope.namespace = listing.columns.namespace ? NULL : cli_namespace(cli);
    bool wants_rows = command_line_has(&cli->line, "watch") || listing.columns.wide || listing.names_only;
    return listing.scope.name && !wants_rows ? show_host(cli, &listing, error) : list_hosts(cli, &listing, error);
}

const Command hosts_command = {
    .name = "hosts",
    .usage = "[HOST]",
    .section = COMMAND_FOR_FLEET,
    .summary = "List the hosts, or show one's Node, hardware and checks",
    .flags =
        (const Flag[]){
            {"selector", 'l', "SELECTOR", "only hosts with these labels, such as rack=1,role!=gpu"},
            {"all-namespaces", 'A', NULL, "the hosts of every namespace"},
            {"output", 'o', "FORMAT", "wide, name or json"},
            {"watch", 'w', NULL, "watch, and print a line for each change"},
            {0},
        },
    .max_arguments = 1,
    .run = run,
};
