#include "cli/operations/view.h"

#include <inttypes.h>
#include <stdio.h>

#include "lib/base/text.h"

Colour colour_of_operation_phase(OperationPhase phase) {
    if (phase == OPERATION_SUCCEEDED)
        return COLOUR_GREEN;
    return phase == OPERATION_FAILED ? COLOUR_RED : COLOUR_YELLOW;
}

static void add_phase(Table *table, OperationPhase phase) {
    table_add_cell(table, colour_of_operation_phase(phase), "%s", phase ? operation_phase_names[phase] : NOTHING);
}

static char *describe_work(const Operation *operation) {
    const HookOrder *hook = operation->spec.hook;
    if (hook)
        return xasprintf(WORK_HOOK "/%s", hook->name);
    return xstrdup(operation_work(&operation->spec) ?: operation->status.kind);
}

void operation_view_add_heading(Table *table, bool with_namespace) {
    static const char *const names[] = {"NAMESPACE", "NAME",   "KIND",   "PHASE", "TOTAL",
                                        "SUCCEEDED", "FAILED", "REASON", "AGE"};
    table_add_cells(table, COLOUR_BOLD, names + !with_namespace, ARRAY_SIZE(names) - !with_namespace);
}

void operation_view_add_row(Table *table, bool with_namespace, const Operation *operation) {
    const OperationStatus *status = &operation->status;
    const Condition *succeeded = conditions_find(&status->conditions, OPERATION_CONDITION_SUCCEEDED);
    AUTO(free) char *work = describe_work(operation), *age = format_age(operation->meta.created);
    table_start_row(table);
    if (with_namespace)
        table_add_text(table, operation->meta.namespace);
    table_add_text(table, operation->meta.name);
    table_add_text(table, work);
    add_phase(table, status->phase);
    table_add_cell(table, COLOUR_NONE, "%" PRId64, status->total);
    table_add_cell(table, COLOUR_NONE, "%" PRId64, status->succeeded);
    table_add_cell(table, COLOUR_NONE, "%" PRId64, status->failed);
    table_add_text(table, succeeded && succeeded->status != CONDITION_TRUE ? succeeded->reason : NULL);
    table_add_text(table, age);
}

static void add_order(Table *table, const Operation *operation) {
    const OperationSpec *spec = &operation->spec;
    AUTO(free) char *work = describe_work(operation), *limit = clock_format_duration(spec->timeout_seconds);
    table_add_row(table, "Kind", work);
    if (spec->hook) {
        FOR_EACH(parameter, &spec->hook->parameters) {
            table_add_row(table, "Parameter");
            table_add_cell(table, COLOUR_NONE, "%s=%s", parameter->key, parameter->value);
        }
    }
    if (spec->upgrade)
        table_add_row(table, "Version", spec->upgrade->version);
    if (spec->wipe) {
        AUTO(free) char *disks = string_list_join(&spec->wipe->disks, ", ");
        table_add_row(table, wipe_method_names[spec->wipe->method], disks);
    }
    if (spec->host_selector) {
        AUTO(free) char *selector = label_selector_format(spec->host_selector);
        table_add_row(table, "Selector", selector[0] ? selector : "all hosts");
    }
    table_add_row(table, "Limits");
    table_add_cell(table, COLOUR_NONE, "%" PRId64 " at a time, %" PRId64 " may fail, %s for each%s",
                   spec->max_unavailable, spec->max_failures, limit,
                   spec->drain.known && !spec->drain.value ? ", no drain" : "");
}

static void print_hosts(const OperationStatus *status) {
    AUTO(table_clear) Table table = {.indent = 2};
    table_add_heading(&table, "HOST", "PHASE", "REASON", "MESSAGE");
    FOR_EACH(host, &status->hosts) {
        table_add_row(&table, host->name);
        add_phase(&table, host->phase);
        table_add_text(&table, host->reason);
        table_add_text(&table, host->message);
    }
    putchar('\n');
    table_print(&table);
    if (status->total > (int64_t)status->hosts.count)
        print_line(COLOUR_DIM, "  and %" PRId64 " more", status->total - (int64_t)status->hosts.count);
}

void operation_view_print(const Operation *operation) {
    const OperationStatus *status = &operation->status;
    const Condition *succeeded = conditions_find(&status->conditions, OPERATION_CONDITION_SUCCEEDED);
    AUTO(free) char *age = format_age(operation->meta.created);
    AUTO(table_clear) Table table = {0};
    table_add_row(&table, "Operation");
    table_add_cell(&table, COLOUR_BOLD, "%s/%s", operation->meta.namespace, operation->meta.name);
    add_order(&table, operation);
    table_add_row(&table, "Age", age);
    table_add_row(&table, "Phase");
    add_phase(&table, status->phase);
    if (succeeded) {
        table_add_row(&table, "Hosts");
        table_add_cell(&table, COLOUR_NONE, "%" PRId64 " of %" PRId64 " succeeded, %" PRId64 " failed",
                       status->succeeded, status->total, status->failed);
    }
    if (succeeded && succeeded->status != CONDITION_TRUE) {
        table_add_row(&table, "Reason");
        table_add_cell(&table, COLOUR_NONE, "%s: %s", succeeded->reason, succeeded->message ?: "");
    }
    table_print(&table);
    if (status->hosts.count > 0)
        print_hosts(status);
}

json_t *operation_view_encode(const Operation *operation) {
    json_t *object = kube_object_new(&operation_kind, operation->meta.namespace, operation->meta.name);
    json_object_update_new(object, schema_encode(&operation_schema, operation));
    return object;
}
