#include "cli/hosts_view.h"

#include <inttypes.h>
#include <stdio.h>

#include "cli/common/holds.h"
#include "lib/api/operation.h"
#include "lib/base/text.h"

static int compare_hosts(const void *a, const void *b) {
    const ObjectMeta *left = &(*(const Host *const *)a)->meta, *right = &(*(const Host *const *)b)->meta;
    return strcmp(left->namespace, right->namespace) ?: strverscmp(left->name, right->name);
}

void hosts_view_sort(HostList *hosts) {
    LIST_SORT(hosts, compare_hosts);
}

static Colour colour_of_phase(HostPhase phase) {
    if (phase == HOST_PHASE_NOT_READY || phase == HOST_PHASE_FAILED || phase == HOST_PHASE_QUARANTINED)
        return COLOUR_RED;
    bool is_at_rest = phase == HOST_PHASE_AVAILABLE || phase == HOST_PHASE_RESERVED || phase == HOST_PHASE_PROVISIONED;
    return is_at_rest ? COLOUR_GREEN : COLOUR_YELLOW;
}

static void add_count(Table *table, const Host *host, int64_t count) {
    AUTO(free) char *text = host->status.summary.cores > 0 ? xasprintf("%" PRId64, count) : NULL;
    table_add_text(table, text);
}

void hosts_view_add_heading(Table *table, HostColumns columns) {
    static const char usual[] = "NAME PHASE PROBLEM ACTIVITY NODE MACHINE PRODUCT CORES MEMORY GPUS AGE";
    static const char wide[] = "CLUSTER POOL ARCH DISKS KEPT NICS ADDRESS SERIAL KEY AGENT REDIRECT";
    AUTO(free) char *all = xasprintf("%s %s %s", columns.namespace ? "NAMESPACE" : "", usual, columns.wide ? wide : "");
    AUTO(string_list_clear) StringList names = string_list_split(all, " ");
    table_add_cells(table, COLOUR_BOLD, (const char *const *)names.items, names.count);
}

/* A free host is Ready without a Node, but one that has joined a cluster should have one. */
static const char *find_problem(const Host *host, const NearMisses *near_misses) {
    if (near_misses_find(near_misses, host))
        return reason_name(REASON_ExpectationNearlyMet);
    const Condition *ready = conditions_find(&host->status.conditions, HOST_CONDITION_READY);
    const Condition *linked = conditions_find(&host->status.conditions, HOST_CONDITION_NODE_LINKED);
    const Condition *profiles = conditions_find(&host->status.conditions, HOST_CONDITION_PROFILES_APPLIED);
    /* Whoever is about to approve a host must know that two servers have asked. */
    if (ready && ready->status != CONDITION_TRUE && !(host->duplicate && !host->spec.user))
        return ready->reason;
    if (linked && host->status.phase == HOST_PHASE_IN_USE)
        return linked->reason;
    const Condition *version = conditions_find(&host->status.conditions, HOST_CONDITION_VERSION_MATCHES);
    if (version && version->status == CONDITION_FALSE)
        return version->reason;
    if (profiles && profiles->status != CONDITION_TRUE)
        return profiles->reason;
    return host->duplicate ? reason_name(REASON_DuplicateHostname) : NULL;
}

static const char *name_drain(const HostDrain *drain) {
    return drain->done ? "Drained" : "Draining";
}

static const char *find_activity(const Host *host) {
    const char *maintenance =
        host->spec.maintenance && host->status.phase != HOST_PHASE_MAINTENANCE ? "Maintenance" : NULL;
    return meta_annotation(&host->meta, ANNOTATION_OPERATION) ?: host->drain ? name_drain(host->drain) : maintenance;
}

const char *hosts_view_redirect(const Report *report) {
    return report && report->status.redirect ? report->status.redirect->reason : NULL;
}

void hosts_view_add_row(Table *table, HostColumns columns, const Host *host, bool deleted) {
    const HostSummary *summary = &host->status.summary;
    const Assignment *assignment = host->spec.assignment;
    const char *phase = deleted ? "Deleted" : host_phase_names[host->status.phase];
    AUTO(free) char *age = format_age(host->meta.created);

    table_start_row(table);
    if (columns.namespace)
        table_add_text(table, host->meta.namespace);
    table_add_text(table, host->meta.name);
    table_add_cell(table, deleted ? COLOUR_DIM : colour_of_phase(host->status.phase), "%s", phase[0] ? phase : NOTHING);
    table_add_text(table, find_problem(host, &columns.near_misses));
    table_add_text(table, find_activity(host));
    table_add_text(table, host->status.node_name);
    if (host->spec.reservation)
        table_add_cell(table, COLOUR_NONE, "(%s)", host->spec.reservation->group);
    else
        table_add_text(table, assignment ? assignment->machine : NULL);
    table_add_text(table, summary->product);
    add_count(table, host, summary->cores);
    table_add_text(table, summary->memory);
    add_count(table, host, summary->gpus);
    table_add_text(table, age);
    if (!columns.wide)
        return;
    table_add_text(table, assignment ? assignment->cluster : NULL);
    table_add_text(table, host->spec.pool);
    table_add_text(table, summary->architecture);
    add_count(table, host, summary->disks);
    add_count(table, host, (int64_t)host->spec.kept_disks.count);
    add_count(table, host, summary->nics);
    table_add_text(table, summary->address);
    table_add_text(table, summary->serial);
    table_add_text(table, host->enrollment ? host->enrollment->fingerprint : NULL);
    table_add_text(table, summary->agent_version);
    table_add_text(table, hosts_view_redirect(kube_cache_get(columns.reports, host->meta.namespace, host->meta.name)));
}

bool hosts_view_look_alike(HostColumns columns, const Host *a, const Host *b) {
    AUTO(table_clear) Table table = {0};
    hosts_view_add_row(&table, columns, a, false);
    hosts_view_add_row(&table, columns, b, false);
    for (size_t i = 0; i < table.rows.items[0].count; i++)
        if (!streq(table.rows.items[0].items[i].text, table.rows.items[1].items[i].text))
            return false;
    return true;
}

typedef struct Totals {
    int64_t in_phase[HOST_PHASE_QUARANTINED + 1];
    int64_t cores;
    int64_t memory_bytes;
    int64_t gpus;
} Totals;

/* The amounts are what hosts claim. */
static void add_up(int64_t *total, int64_t amount) {
    if (amount > 0 && __builtin_add_overflow(*total, amount, total))
        *total = INT64_MAX;
}

static Totals count_totals(const HostList *hosts) {
    Totals totals = {0};
    FOR_EACH(host, hosts) {
        const HostStatus *status = &(*host)->status;
        totals.in_phase[status->phase]++;
        add_up(&totals.cores, status->summary.cores);
        add_up(&totals.memory_bytes, status->summary.memory_bytes);
        add_up(&totals.gpus, status->summary.gpus);
    }
    return totals;
}

void hosts_view_print_totals(const HostList *hosts) {
    const Totals totals = count_totals(hosts);
    print_text(COLOUR_BOLD, "%zu host%s", hosts->count, plural((int64_t)hosts->count));
    const char *separator = ":";
    for (size_t phase = HOST_PHASE_PENDING; phase < ARRAY_SIZE(totals.in_phase); phase++) {
        if (totals.in_phase[phase] > 0) {
            print_text(COLOUR_NONE, "%s %" PRId64 " %s", separator, totals.in_phase[phase], host_phase_names[phase]);
            separator = ",";
        }
    }
    AUTO(free) char *memory = text_format_bytes(totals.memory_bytes);
    print_line(COLOUR_NONE, "; %" PRId64 " core%s, %s, %" PRId64 " GPU%s", totals.cores, plural(totals.cores), memory,
               totals.gpus, plural(totals.gpus));
}

json_t *hosts_view_encode_totals(const HostList *hosts) {
    const Totals totals = count_totals(hosts);
    json_t *phases = json_object();
    for (size_t phase = HOST_PHASE_PENDING; phase < ARRAY_SIZE(totals.in_phase); phase++)
        json_object_set_new(phases, host_phase_names[phase], json_integer(totals.in_phase[phase]));
    return json_pack("{s:I, s:o, s:I, s:I, s:I}", "hosts", (json_int_t)hosts->count, "phases", phases, "cores",
                     (json_int_t)totals.cores, "memoryBytes", (json_int_t)totals.memory_bytes, "gpus",
                     (json_int_t)totals.gpus);
}

json_t *hosts_view_encode(const Host *host) {
    json_t *object = kube_object_new(&host_kind, host->meta.namespace, host->meta.name);
    json_object_update_new(object, schema_encode(&host_schema, host));
    return object;
}

static void print_conditions(const ConditionList *conditions) {
    AUTO(table_clear) Table table = {.indent = 2};
    FOR_EACH(condition, conditions) {
        table_add_row(&table, condition->type);
        table_add_cell(&table, condition->status == CONDITION_TRUE ? COLOUR_GREEN : COLOUR_YELLOW, "%s",
                       condition_status_names[condition->status]);
        table_add_text(&table, condition->reason);
        table_add_text(&table, condition->message);
    }
    table_print(&table);
}

static void add_holds(Table *table, const HostSpec *spec) {
    AUTO(free) char *reservation = spec->reservation ? holds_describe_reservation(spec->reservation) : NULL;
    if (spec->pool)
        table_add_row(table, "Pool", spec->pool);
    if (reservation)
        table_add_row(table, "Reserved", reservation);
    FOR_EACH(kept, &spec->kept_disks) {
        AUTO(free) char *text = holds_describe_kept_disk(kept);
        table_add_row(table, "Kept disk", text);
    }
}

static void add_last_failure(Table *table, const HostFailure *failure) {
    AUTO(free) char *age = format_age(failure->time);
    table_add_row(table, "Last failure");
    table_add_cell(table, COLOUR_NONE, "%s ago, for %s: %s", age, failure->machine ?: NOTHING,
                   failure->message ?: failure->reason ?: "");
}

void hosts_view_print_status(const Host *host, const RedirectStatus *redirect) {
    const HostStatus *status = &host->status;
    const Assignment *assignment = host->spec.assignment;
    AUTO(free) char *age = format_age(status->last_updated);
    AUTO(table_clear) Table table = {0};
    table_add_row(&table, "Host");
    table_add_cell(&table, COLOUR_BOLD, "%s/%s", host->meta.namespace, host->meta.name);
    if (status->phase != HOST_PHASE_UNSET) {
        table_add_row(&table, "Phase");
        table_add_cell(&table, colour_of_phase(status->phase), "%s for %s", host_phase_names[status->phase], age);
    }
    table_add_row(&table, "Node", status->node_name ?: "none", status->provider_id);
    if (assignment && assignment->machine) {
        table_add_row(&table, "Machine");
        table_add_cell(&table, COLOUR_NONE, "%s, of the cluster %s", assignment->machine, assignment->cluster);
    }
    add_holds(&table, &host->spec);
    if (meta_annotation(&host->meta, ANNOTATION_OPERATION))
        table_add_row(&table, "Operation", meta_annotation(&host->meta, ANNOTATION_OPERATION));
    if (host->spec.maintenance)
        table_add_row(&table, "Maintenance", "on");
    if (host->drain)
        table_add_row(&table, name_drain(host->drain), host->drain->message);
    if (redirect) {
        table_add_row(&table, "Redirect");
        table_add_cell(&table, COLOUR_YELLOW, "to the namespace %s at %s: %s", redirect->namespace ?: NOTHING,
                       redirect->server ?: NOTHING, redirect->message ?: redirect->reason ?: "");
    }
    if (host->enrollment)
        table_add_row(&table, "Waiting key", host->enrollment->fingerprint);
    if (host->duplicate) {
        table_add_row(&table, "Duplicate");
        table_add_cell(&table, COLOUR_YELLOW, "another server has this host name: %s, serial %s",
                       host->duplicate->product ?: "unknown model", host->duplicate->serial ?: "unknown");
    }
    if (status->last_failure)
        add_last_failure(&table, status->last_failure);
    table_print(&table);
    if (status->conditions.count > 0)
        putchar('\n');
    print_conditions(&status->conditions);
}
