/* Takes users, homes, groups and passwords back. */
#pragma once

#include "agent/bootstrap/undo_log.h"

/* Adds the present state to the marks, if it has not changed after `end`. */
void users_mark(Change *change, Usec end);

MUST_USE int users_undo_added_user(const Run *run, const UndoLog *undo_log, const Change *change, Error *error);
MUST_USE int users_undo_added_home(const Run *run, const UndoLog *undo_log, const Change *change, Error *error);
MUST_USE int users_undo_added_group(const Run *run, const UndoLog *undo_log, const Change *change, Error *error);
MUST_USE int users_undo_shared_group(const Run *run, const UndoLog *undo_log, const Change *change, Error *error);
MUST_USE int users_undo_password(const Run *run, const UndoLog *undo_log, const Change *change, Error *error);
/* The shadow tools keep the previous state of /etc/shadow, and so the hashes that have just been taken out. */
MUST_USE int users_renew_password_backup(const Run *run, const UndoLog *undo_log, Error *error);
