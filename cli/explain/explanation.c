#include "cli/explain/explanation.h"

#include "lib/base/text.h"

#define MAX_MESSAGE_BYTES 8192
#define MAX_VALUE_BYTES 512
#define MAX_LOG_LINES 15

const char *const finding_state_names[] = {"", "OK", "Skipped", "Warning", "Waiting", "Broken", "NotReached", NULL};
static const char *const place_names[] = {"ManagementCluster", "WorkloadCluster", "Host", NULL};

/* clang-format off */
static DEFINE_SCHEMA(remedy_schema, Remedy,
    FIELD(Remedy, advice, "advice"),
    FIELD(Remedy, command, "command"),
    FIELD_ENUM(Remedy, place, "place", place_names));

static DEFINE_SCHEMA(finding_value_schema, FindingValue,
    FIELD(FindingValue, name, "name"),
    FIELD(FindingValue, value, "value"));

static DEFINE_SCHEMA(finding_schema, Finding,
    FIELD(Finding, name, "name"),
    FIELD_ENUM(Finding, state, "state", finding_state_names),
    FIELD(Finding, reason, "reason"),
    FIELD(Finding, message, "message"),
    FIELD(Finding, since, "since"),
    FIELD_LIST(Finding, values, "values", finding_value_schema),
    FIELD(Finding, log, "log"),
    FIELD_POINTER(Finding, remedy, "remedy", remedy_schema));

static DEFINE_SCHEMA(stuck_machine_schema, StuckMachine,
    FIELD(StuckMachine, name, "name"),
    FIELD(StuckMachine, checkpoint, "link"),
    FIELD(StuckMachine, reason, "reason"));

DEFINE_SCHEMA(explanation_schema, Explanation,
    FIELD(Explanation, subject, "subject"),
    FIELD(Explanation, namespace, "namespace"),
    FIELD(Explanation, phase, "phase"),
    FIELD_ENUM(Explanation, state, "state", finding_state_names),
    FIELD(Explanation, stopped_at, "stoppedAt"),
    FIELD(Explanation, cluster, "cluster"),
    FIELD(Explanation, machine, "machine"),
    FIELD(Explanation, host, "host"),
    FIELD_LIST(Explanation, findings, "links", finding_schema),
    FIELD_LIST(Explanation, stuck_machines, "stuckMachines", stuck_machine_schema));
/* clang-format on */

const Finding *explanation_obstacle(const Explanation *explanation) {
    FOR_EACH(finding, &explanation->findings)
        if (finding->state == FINDING_WAITING || finding->state == FINDING_BROKEN)
            return finding;
    return NULL;
}

void finding_set(Finding *finding, FindingState state, Reason reason, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    AUTO(free) char *message = xvasprintf(format, arguments);
    va_end(arguments);

    finding->state = state;
    finding->cause = reason;
    string_set(&finding->reason, reason_name(reason));
    string_take(&finding->message, text_trim(text_clean_block(message, strlen(message), MAX_MESSAGE_BYTES)));
}

void finding_name_reason(Finding *finding, const char *reason) {
    string_take(&finding->reason, text_clean_line(reason, MAX_VALUE_BYTES));
}

void finding_quote(Finding *finding, const ConditionList *conditions, const char *type, FindingState otherwise) {
    const Condition *condition = conditions_find(conditions, type);
    if (!condition) {
        finding_set(finding, FINDING_WAITING, REASON_NotObserved, "There is no condition %s yet.", type);
        return;
    }
    finding_set(finding, condition->status == CONDITION_TRUE ? FINDING_OK : otherwise, condition_reason(condition),
                "%s", condition->message ?: "");
    finding_name_reason(finding, condition->reason);
    finding->since = condition->last_transition;
}

void finding_add_value(Finding *finding, const char *name, const char *value) {
    *LIST_APPEND(&finding->values) =
        (FindingValue){text_clean_line(name, MAX_VALUE_BYTES), text_clean_line(value, MAX_VALUE_BYTES)};
}

void finding_set_log(Finding *finding, const char *log) {
    AUTO(string_list_clear) StringList lines = string_list_split(log, "\n");
    size_t skipped = lines.count > MAX_LOG_LINES ? lines.count - MAX_LOG_LINES : 0;
    const StringList last = {.items = lines.items + skipped, .count = lines.count - skipped};
    string_take(&finding->log, string_list_join(&last, "\n"));
}
