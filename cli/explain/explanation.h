/* What `ferrulectl explain` finds: a chain of links, judged up to the first that does not hold. All its text is safe
 * for a terminal. Its schema is the format of --json. */
#pragma once

#include "lib/api/condition.h"

typedef enum LinkState {
    LINK_UNSET,
    LINK_OK,
    LINK_SKIPPED, /* it does not apply, or cannot be told */
    LINK_WARNING,
    LINK_WAITING, /* it should come right by itself */
    LINK_BROKEN,
    LINK_NOT_REACHED,
} LinkState;
extern const char *const link_state_names[];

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

typedef struct LinkValue {
    char *name;
    char *value;
} LinkValue;

typedef struct ChainLink {
    char *name;
    LinkState state;
    char *reason;
    char *message;
    Timestamp since;
    LIST_OF(LinkValue) values;
    char *log; /* its last lines */
    Remedy *remedy;
} ChainLink;

/* One of a cluster's machines, and where its chain stops. */
typedef struct StuckMachine {
    char *name;
    char *link;
    char *reason;
} StuckMachine;

typedef struct Explanation {
    char *subject; /* TYPE/NAME */
    char *namespace;
    char *phase;
    LinkState state; /* LINK_OK, or that of the link where the chain stops */
    char *stopped_at;
    /* What the links are about. For a cluster, these are of its first stuck machine. */
    char *cluster;
    char *machine;
    char *host;
    LIST_OF(ChainLink) links;
    LIST_OF(StuckMachine) stuck_machines;
} Explanation;
DECLARE_SCHEMA(explanation, Explanation)

/* The link where the chain stops, or NULL if it is whole. */
const ChainLink *explanation_obstacle(const Explanation *explanation);

void link_set(ChainLink *link, LinkState state, const char *reason, const char *format, ...) PRINTF(4, 5);
/* Repeats a condition: LINK_OK if it is True, else `otherwise`. */
void link_quote(ChainLink *link, const ConditionList *conditions, const char *type, LinkState otherwise);
void link_add_value(ChainLink *link, const char *name, const char *value);
/* Keeps the last lines of `log`, which is safe for a terminal. */
void link_set_log(ChainLink *link, const char *log);
