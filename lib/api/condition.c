#include "lib/api/condition.h"

#include "lib/base/text.h"

#define MAX_MESSAGE_BYTES 4096

const char *const condition_status_names[] = {"Unknown", "True", "False", NULL};

/* clang-format off */
DEFINE_SCHEMA(condition_schema, Condition,
    FIELD(Condition, type, "type"),
    FIELD_ENUM(Condition, status, "status", condition_status_names),
    FIELD(Condition, reason, "reason"),
    FIELD_ALWAYS(Condition, message, "message"),
    FIELD(Condition, last_transition, "lastTransitionTime"),
    FIELD(Condition, observed_generation, "observedGeneration"));
/* clang-format on */

Reason condition_reason(const Condition *condition) {
    return condition ? reason_parse(condition->reason) : REASON_NONE;
}

const Condition *conditions_find(const ConditionList *list, const char *type) {
    FOR_EACH(condition, list)
        if (streq(condition->type, type))
            return condition;
    return NULL;
}

bool conditions_is_true(const ConditionList *list, const char *type) {
    const Condition *condition = conditions_find(list, type);
    return condition && condition->status == CONDITION_TRUE;
}

const Condition *conditions_add_named(ConditionList *list, const char *type, ConditionStatus status, const char *reason,
                                      const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    AUTO(free) char *message = xvasprintf(format, arguments);
    va_end(arguments);

    Condition added = {
        .type = xstrdup(type),
        .status = status,
        .reason = xstrdup(reason),
        .message = text_clean_block(message, strlen(message), MAX_MESSAGE_BYTES),
    };
    Condition *slot = LIST_APPEND(list);
    *slot = added;
    return slot;
}

const Condition *conditions_add_copy(ConditionList *list, const Condition *original) {
    if (!original)
        return NULL;
    return conditions_add_named(list, original->type, original->status, original->reason, "%s",
                                original->message ?: "");
}

void conditions_stamp(ConditionList *list, const ConditionList *previous, int64_t generation, Timestamp now) {
    FOR_EACH(condition, list) {
        const Condition *before = conditions_find(previous, condition->type);
        bool unchanged = before && before->status == condition->status && before->last_transition.seconds;
        condition->last_transition = unchanged ? before->last_transition : now;
        condition->observed_generation = generation;
    }
}
