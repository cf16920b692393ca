#include "cli/explain/explanation.h"

#include "lib/base/text.h"

#define MAX_MESSAGE_BYTES 8192
#define MAX_VALUE_BYTES 512
#define MAX_LOG_LINES 15

const char *const link_state_names[] = {"", "OK", "Skipped", "Warning", "Waiting", "Broken", "NotReached", NULL};
static const char *const place_names[] = {"ManagementCluster", "WorkloadCluster", "Host", NULL};

/* clang-format off */
static DEFINE_SCHEMA(remedy_schema, Remedy,
    FIELD(Remedy, advice, "advice"),
    FIELD(Remedy, command, "command"),
    FIELD_ENUM(Remedy, place, "place", place_names));

static DEFINE_SCHEMA(link_value_schema, LinkValue,
    FIELD(LinkValue, name, "name"),
    FIELD(LinkValue, value, "value"));

static DEFINE_SCHEMA(chain_link_schema, ChainLink,
    FIELD(ChainLink, name, "name"),
    FIELD_ENUM(ChainLink, state, "state", link_state_names),
    FIELD(ChainLink, reason, "reason"),
    FIELD(ChainLink, message, "message"),
    FIELD(ChainLink, since, "since"),
    FIELD_LIST(ChainLink, values, "values", link_value_schema),
    FIELD(ChainLink, log, "log"),
    FIELD_POINTER(ChainLink, remedy, "remedy", remedy_schema));

static DEFINE_SCHEMA(stuck_machine_schema, StuckMachine,
    FIELD(StuckMachine, name, "name"),
    FIELD(StuckMachine, link, "link"),
    FIELD(StuckMachine, reason, "reason"));

DEFINE_SCHEMA(explanation_schema, Explanation,
    FIELD(Explanation, subject, "subject"),
    FIELD(Explanation, namespace, "namespace"),
    FIELD(Explanation, phase, "phase"),
    FIELD_ENUM(Explanation, state, "state", link_state_names),
    FIELD(Explanation, stopped_at, "stoppedAt"),
    FIELD(Explanation, cluster, "cluster"),
    FIELD(Explanation, machine, "machine"),
    FIELD(Explanation, host, "host"),
    FIELD_LIST(Explanation, links, "links", chain_link_schema),
    FIELD_LIST(Explanation, stuck_machines, "stuckMachines", stuck_machine_schema));
/* clang-format on */

const ChainLink *explanation_obstacle(const Explanation *explanation) {
    FOR_EACH(link, &explanation->links)
        if (link->state == LINK_WAITING || link->state == LINK_BROKEN)
            return link;
    return NULL;
}

void link_set(ChainLink *link, LinkState state, const char *reason, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    AUTO(free) char *message = xvasprintf(format, arguments);
    va_end(arguments);

    link->state = state;
    string_take(&link->reason, text_clean_line(reason, MAX_VALUE_BYTES));
    string_take(&link->message, text_trim(text_clean_block(message, strlen(message), MAX_MESSAGE_BYTES)));
}

void link_quote(ChainLink *link, const ConditionList *conditions, const char *type, LinkState otherwise) {
    const Condition *condition = conditions_find(conditions, type);
    if (!condition) {
        link_set(link, LINK_WAITING, REASON(NotObserved), "There is no condition %s yet.", type);
        return;
    }
    link_set(link, condition->status == CONDITION_TRUE ? LINK_OK : otherwise, condition->reason, "%s",
             condition->message ?: "");
    link->since = condition->last_transition;
}

void link_add_value(ChainLink *link, const char *name, const char *value) {
    *LIST_APPEND(&link->values) = (LinkValue){xstrdup(name), text_clean_line(value, MAX_VALUE_BYTES)};
}

void link_set_log(ChainLink *link, const char *log) {
    AUTO(string_list_clear) StringList lines = string_list_split(log, "\n");
    size_t skipped = lines.count > MAX_LOG_LINES ? lines.count - MAX_LOG_LINES : 0;
    const StringList last = {.items = lines.items + skipped, .count = lines.count - skipped};
    string_take(&link->log, string_list_join(&last, "\n"));
}
