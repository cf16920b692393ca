/* The undo log. Each change to the host is entered here, durably, before it is made; so undoing an entry must be
 * harmless if the change never happened, or has been undone before. */
#pragma once

#include "agent/work/run.h"
#include "lib/base/schema.h"

typedef enum ChangeKind {
    CHANGE_UNKNOWN,
    CHANGE_FILE_ADDED,
    CHANGE_FILE_REPLACED, /* `value` names the saved copy; with its mode, uid and gid */
    CHANGE_FOLDER_ADDED,
    CHANGE_HOME_ADDED,
    CHANGE_USER_ADDED,
    CHANGE_GROUP_ADDED,
    CHANGE_GROUP_SHARED, /* it was there first, with `gid`, and userdel would take it for the user's own */
    CHANGE_PASSWORD_SET, /* `value` is the hash from before */
    CHANGE_SERVICE_RECONFIGURED,
    CHANGE_FILE_PROTECTED, /* like a replaced one, but only brought back if it has gone */
    CHANGE_MOUNT_ADDED,    /* `value` is its source in fstab */
    CHANGE_SWAP_ADDED,     /* by its source in fstab */
} ChangeKind;
extern const char *const change_kind_names[];

typedef struct Change {
    ChangeKind kind;
    char *name; /* a path without links, or the name of a user, group or service */
    char *value;
    int64_t mode;
    int64_t uid;
    int64_t gid;
    char *appended;   /* if bootstrap only appended to the file: names the copy of that text */
    char *mount;      /* the mount point that a file or folder was made under */
    StringList marks; /* the states that bootstrap gave it; in any other, it is somebody else's */
} Change;
extern const Schema change_schema;

#define MARK_ABSENT "absent"
#define ANY_TIME UINT64_MAX

void change_add_mark(Change *change, const char *mark);

#define UNDO_JOURNAL "undo.journal"

typedef enum JournalState {
    JOURNAL_UNUSABLE, /* its end may be torn, so the next write is of the whole undo log */
    JOURNAL_EMPTY,
    JOURNAL_OPEN,
} JournalState;

typedef struct UndoLog {
    LIST_OF(Change) changes;
    int64_t end_time;   /* of the data, in microseconds since the epoch; 0 until the undo log is sealed */
    int64_t generation; /* counts the whole writes */
    JournalState journal;
} UndoLog;
DECLARE_SCHEMA(undo_log, UndoLog)

/* Copies the change. */
MUST_USE int undo_log_add(const Run *run, UndoLog *undo_log, const Change *change, Error *error);
/* After one of its changes was appended or edited. It costs a line of the journal, however many there are:
 * {generation, index, change}, which counts only if it is whole and has the undo log's generation. */
MUST_USE int undo_log_update(const Run *run, UndoLog *undo_log, const Change *change, Error *error);
/* Writes the whole. */
MUST_USE int undo_log_save(const Run *run, UndoLog *undo_log, Error *error);
/* NULL if there is none. It holds until the next change is added. */
Change *undo_log_find(const UndoLog *undo_log, ChangeKind kind, const char *name);
/* Once all is undone, so that a later try does not undo it over what has been done since. */
MUST_USE int undo_log_remove(const Run *run, Error *error);
/* A missing undo log is an empty one. */
MUST_USE int undo_log_load(const Run *run, UndoLog *ret, Error *error);
