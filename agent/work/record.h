/* The run-once records, one for each ID that the host has worked on.
 * The runner writes them while it lives, and the agent only while there is no runner. */
#pragma once

#include "lib/api/work.h"

/* The folders of records, in the state folder. Each has one runner at a time, and a log. */
#define ASSIGNMENTS_FOLDER "assignments"
#define OPERATIONS_FOLDER "operations"

#define OUTCOME_MAX_MESSAGE_BYTES 2048

/* In the work folder. */
#define RECORD_LEFT_FILE "left"           /* what the release has left, because someone had changed it */
#define RECORD_FAILURE_FILE "failure.log" /* the end of the log at the latest failure */

typedef enum RecordStage {
    RECORD_DAMAGED, /* there is a record, so anything may have happened */
    RECORD_PREPARING,
    RECORD_WANTS_REBOOT,
    RECORD_STARTED,
    RECORD_SUCCEEDED,
    RECORD_FAILED,
    RECORD_RELEASING,
    RECORD_RELEASE_FAILED,
    RECORD_RELEASE_WANTS_REBOOT, /* a step has failed, and is tried again after it */
    RECORD_CLEANED,              /* a reboot is due, and after it another look */
    RECORD_VERIFIED,
    RECORD_PREPARED, /* an upgrade has fetched all that it needs, and waits for the drain */
} RecordStage;

typedef struct Record {
    char *id;
    RecordStage stage;
    char *boot_id;      /* of the boot in which the stage was reached */
    bool untouched;     /* the data was refused, so there is nothing to reset */
    StringList reboots; /* for each reboot so far, the hook or step that asked for it */
    WorkResult outcome; /* without its id and state */
} Record;
DECLARE_SCHEMA(record, Record)

/* The records of a host, as they bear on one ID. */
typedef struct Records {
    Record held;   /* `id` is NULL if there is none */
    bool released; /* this one has been released */
    char *left;    /* by that release; may be NULL */
    char *problem; /* set if the folder cannot be read, in which case nothing is known */
} Records;

/* An ID becomes part of file names. */
bool record_id_is_valid(const char *id);
bool record_is_releasing(const Record *record);
/* The first is for what the work needs until it is released; allocated. */
char *record_work_folder(const char *folder, const char *id);
char *record_path(const char *folder, const char *id);

Records records_load(const char *folder, const char *id);
/* For assignments, of which a host holds one: without a record of `id`, which may be NULL, any that is not released. */
Records records_load_held(const char *folder, const char *id);
/* For work that is safe to repeat: whether it has not ended. */
bool records_allow_resuming(const Records *records);
/* The guard of run-once, which the runner asks again while it holds the lock. */
bool records_allow_run(const Records *records, const char *id, const char *boot_id);
void records_clear(Records *records);
DEFINE_AUTO_CLEAR(Records, records_clear)

MUST_USE int record_save(const char *folder, const Record *record, Error *error);
/* What a killed writer has left can hold bootstrap data. Only while nobody else writes. */
void records_remove_unfinished(const char *folder);
/* Leaves nothing of the assignment but the fact that it is over, and what its release has left. */
MUST_USE int record_mark_released(const char *folder, const char *id, Error *error);
