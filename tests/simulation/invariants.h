/* What must never happen. The state changes only by a write to the store or by a runner's act, and each is checked
 * against the truth, which no process in the simulation can see. */
#pragma once

#include "lib/kube/meta.h"

/* On a Node, the truth that the controller cannot see: the server whose kubelet it is. */
#define LABEL_TRUE_SERVER "true-server"

/* What the histories have come to, so that a run can show that it was not idle. */
typedef struct Tally {
    uint64_t writes; /* other than heartbeats */
    uint64_t claims, bootstraps, adoptions, links, restores, resets, operations, reuses;
} Tally;
extern Tally tally;

/* The first violation, starting with the invariant's name; NULL if there is none. */
const char *invariants_violation(void);
void invariants_fail(const char *format, ...) PRINTF(1, 2);
void invariants_clear(void);

/* This machine's Node is drained, or a person has ordered the release of a host whose assignment has this name. */
void invariants_note_order(const char *machine);
/* The store has gone back in time, so the controller has forgotten claims that it had made. */
void invariants_note_rewind(void);
/* A FerruleHost is deleted, and with it what may be the only trace of a claim. */
void invariants_note_lost_host(const char *host);
bool invariants_rewound(void);
/* The CRD's rules had to stop a write, which the controller should never have tried. */
void invariants_note_refusal(const char *host);

/* `before` or `after` may be NULL. */
void invariants_check_write(const KubeKind *kind, const char *name, const json_t *before, const json_t *after);
void invariants_check_node_deletion(const char *name, bool has_kubelet);
void invariants_check_secret_read(const char *server, const char *secret);
void invariants_check_bootstrap(const char *server, const char *id, const char *data);
void invariants_check_reset(const char *server, const char *id, bool adopted);
