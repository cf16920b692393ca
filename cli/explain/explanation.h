/* What `ferrulectl explain` finds: a chain of checkpoints, judged up to the first that is not passed. All its text is
 * safe for a terminal. Its schema is the format of --json. */
#pragma once

#include "lib/api/condition.h"

typedef enum FindingState {
    FINDING_UNSET,
    FINDING_OK,
    FINDING_SKIPPED, /* it does not apply, or cannot be told */
    FINDING_WARNING,
    FINDING_WAITING, /* it should come right by itself */
    FINDING_BROKEN,
    FINDING_NOT_REACHED,
} FindingState;
extern const char *const finding_state_names[];

typedef enum RemedyPlace {
    PLACE_MANAGEMENT_CLUSTER,
    PLACE_WORKLOAD_CLUSTER,
    PLACE_HOST,
} RemedyPlace;

typedef struct Remedy {
    char *advice;
    char *command; /* may be NULL */
    RemedyPlace place;
} Remedy;

typedef struct FindingValue {
    char *name;
    char *value;
} FindingValue;

/* How one checkpoint stands. */
typedef struct Finding {
    char *name;
    FindingState state;
    char *reason; /* as it is shown, which may be another program's */
    Reason cause; /* what picks the remedy: that reason, or a more exact one */
    char *message;
    Timestamp since;
    LIST_OF(FindingValue) values;
    char *log; /* its last lines */
    Remedy *remedy;
} Finding;

/* One of a cluster's machines, and where its chain stops. */
typedef struct StuckMachine {
    char *name;
    char *checkpoint;
    char *reason;
} StuckMachine;

typedef struct Explanation {
    char *subject; /* TYPE/NAME */
    char *namespace;
    char *phase;
    FindingState state; /* FINDING_OK, or that of the finding where the chain stops */
    char *stopped_at;
    /* What the findings are about. For a cluster, these are of its first stuck machine. */
    char *cluster;
    char *machine;
    char *host;
    LIST_OF(Finding) findings;
    LIST_OF(StuckMachine) stuck_machines;
} Explanation;
DECLARE_SCHEMA(explanation, Explanation)

/* The finding where the chain stops, or NULL if it is whole. */
const Finding *explanation_obstacle(const Explanation *explanation);

void finding_set(Finding *finding, FindingState state, Reason reason, const char *format, ...) PRINTF(4, 5);
/* Shows a reason as it was given, which this version may not know. */
void finding_name_reason(Finding *finding, const char *reason);
/* Repeats a condition: FINDING_OK if it is True, else `otherwise`. */
void finding_quote(Finding *finding, const ConditionList *conditions, const char *type, FindingState otherwise);
void finding_add_value(Finding *finding, const char *name, const char *value);
/* Keeps the last lines of `log`, which is safe for a terminal. */
void finding_set_log(Finding *finding, const char *log);
