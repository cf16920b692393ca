/* metav1.Condition, and lists of them. */
#pragma once

#include "lib/api/reason.h"
#include "lib/base/schema.h"

typedef enum ConditionStatus {
    CONDITION_UNKNOWN,
    CONDITION_TRUE,
    CONDITION_FALSE,
} ConditionStatus;
extern const char *const condition_status_names[];

typedef struct Condition {
    char *type;
    ConditionStatus status;
    char *reason;
    char *message;
    Timestamp last_transition;
    int64_t observed_generation;
} Condition;
DECLARE_SCHEMA(condition, Condition)

typedef LIST_OF(Condition) ConditionList;

/* REASON_NONE for NULL, and for another program's reason. */
Reason condition_reason(const Condition *condition);

const Condition *conditions_find(const ConditionList *list, const char *type);
bool conditions_is_true(const ConditionList *list, const char *type);

/* Reconcilers build the whole list afresh with this, and then call conditions_stamp(). The message is cleaned and cut
 * to 4 KiB. The result holds until the next addition. */
#define conditions_add(list, type, status, reason, ...) \
    conditions_add_named(list, type, status, reason_name(reason), __VA_ARGS__)
/* The same, for a reason that an agent or another program gave, and that this version may not know. */
const Condition *conditions_add_named(ConditionList *list, const char *type, ConditionStatus status, const char *reason,
                                      const char *format, ...) PRINTF(5, 6);
/* Does nothing, and returns NULL, if `original` is NULL. */
const Condition *conditions_add_copy(ConditionList *list, const Condition *original);
/* Sets each generation, and each transition time: the one in `previous` if the status is the same, else `now`. */
void conditions_stamp(ConditionList *list, const ConditionList *previous, int64_t generation, Timestamp now);
