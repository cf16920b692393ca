/* The conditions of Machines and Clusters: their summaries, and sharing the list with other writers. */
#pragma once

#include "controller/machine/reference.h"

/* Several conditions as one: False if any is bad, else Unknown if any is unknown, else True. */
typedef struct ConditionSummary {
    bool bad;
    bool unknown;
    StringList complaints;
} ConditionSummary;

/* `condition` is NULL if it has not been reported; `good` is the status that it should have. */
void condition_summary_add(ConditionSummary *summary, const char *type, const Condition *condition,
                           ConditionStatus good);
/* `reasons` is indexed by ConditionStatus. Empties the summary. */
void condition_summary_finish(ConditionSummary *summary, ConditionList *list, const char *type,
                              const Reason reasons[3]);

/* Adds Ready and Available to `fresh`, from the conditions there and those that others keep on the Machine. */
void readiness_add_summary(const Machine *machine, Timestamp now, ConditionList *fresh, Plan *plan);
void readiness_add_paused(const Cluster *cluster, const ObjectMeta *object, ConditionList *fresh);

/* Stamps the conditions in `fresh`, and moves each into `list` in place of the one of its type. The others stay. */
void readiness_merge(ConditionList *list, ConditionList *fresh, int64_t generation, Timestamp now);
