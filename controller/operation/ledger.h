/* How each host of an operation stands. It is kept in memory, and written to the operation in batches, so that the
 * cost of an operation grows no faster than its hosts. A success that a crash loses is asked of the host again; a
 * failure is written before its host's turn ends. */
#pragma once

#include "controller/operation/kinds.h"
#include "lib/base/map.h"

/* The letters of ANNOTATION_RESULTS. */
typedef enum HostResult {
    RESULT_OPEN = '-',
    RESULT_SUCCEEDED = 'S',
    RESULT_FAILED = 'F',
} HostResult;

typedef struct LedgerEntry {
    char *host;
    HostResult result;
    bool is_stored; /* the operation's annotation has that result */
    char *reason;   /* these two may be NULL */
    char *message;
} LedgerEntry;

typedef struct Ledger {
    char *id;
    char *uid;
    char *version; /* of the operation, when it was last read */
    LIST_OF(LedgerEntry) entries;
    Map by_host;
    size_t succeeded;
    size_t failed;
    size_t unstored_failures;
    size_t next; /* where the search for the next host goes on */
    Usec written_at;
    Usec idle_since; /* since when no host has had a turn; 0 while one has */
} Ledger;

/* NULL until its hosts have been chosen. */
Ledger *ledger_new(const Operation *operation);
void ledger_free(Ledger *ledger);
/* Takes in the results that are stored. False if the ledger is not of that object. */
bool ledger_update(Ledger *ledger, const Operation *operation);

LedgerEntry *ledger_find(const Ledger *ledger, const char *host);
/* A result other than RESULT_OPEN is final. Returns whether anything has changed. */
bool ledger_note(Ledger *ledger, LedgerEntry *entry, HostResult result, const char *reason, const char *message);
bool ledger_may_start_hosts(const Ledger *ledger, const Operation *operation);

/* Merge patches for the operation. The second is NULL if it would change nothing. */
json_t *ledger_first_patch(const Operation *operation, const StringList *hosts);
json_t *ledger_patch(const Ledger *ledger, const Operation *operation);
