/* Takes files and folders back. */
#pragma once

#include "agent/bootstrap/undo_log.h"

/* Adds the file's present state to the marks, if it has not changed after `end`. */
void files_mark(Change *change, Usec end);

MUST_USE int files_undo_write(const Run *run, const UndoLog *undo_log, const Change *change, Error *error);
MUST_USE int files_undo_removal(const Run *run, const UndoLog *undo_log, const Change *change, Error *error);
MUST_USE int files_undo_added_folder(const Run *run, const UndoLog *undo_log, const Change *change, Error *error);
