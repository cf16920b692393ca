/* A host's turn in an operation. It is kept in the host's annotations, which outlast a move, and which a claim cannot
 * overtake. They order nothing by themselves: an order needs the FerruleOperation too. */
#pragma once

#include "controller/operation/kinds.h"
#include "lib/api/host.h"

typedef enum TurnStage {
    TURN_CHECKING, /* the agent is asked whether it could start; nothing has been touched */
    TURN_DRAINING,
    TURN_WORKING, /* the host may have begun, so the turn cannot be handed back */
} TurnStage;

typedef struct Turn {
    char *id;
    char *kind;
    TurnStage stage;
    bool drain;
    Timestamp deadline;
    char *version; /* that the kubelet must have afterwards; may be NULL */
    /* How the host was before the work. */
    char *boot_id;
    StringList failing_checks;
    StringList containers; /* those of a control plane's static Pods that were ready */
} Turn;
DECLARE_SCHEMA(turn, Turn)

/* The name of the operation that has the host, or NULL. */
const char *turn_operation(const Host *host, Slot slot);
/* Without an ID if there is none, or it cannot be understood. */
Turn turn_read(const Host *host, Slot slot);
/* The merge patch for a host. With both NULL it ends the turn. */
json_t *turn_patch(Slot slot, const char *operation, const Turn *turn);

/* Cache indexes of hosts, by NAMESPACE/OPERATION. */
extern char *(*const turn_indexes[SLOT_COUNT])(const void *host);
