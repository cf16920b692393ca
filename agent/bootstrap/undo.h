/* Takes back what the undo log lists, as far as it is still bootstrap's own. */
#pragma once

#include "agent/bootstrap/undo_log.h"
#include "agent/work/record.h"

/* When the data has ended: marks the files as its commands have left them. */
MUST_USE int undo_seal(const Run *run, UndoLog *undo_log, Error *error);
/* Loads the undo log. One that was never sealed, by a runner that was killed or by release 0.1.0, is sealed now by the
 * ages of things. The record's file is such a clue, so call this before it is next written. */
MUST_USE int undo_load(const Run *run, UndoLog *ret, Error *error);
/* Before the release hooks, which may remove a file whose earlier contents are the site's. */
MUST_USE int undo_protect_replaced_files(const Run *run, UndoLog *undo_log, Error *error);
MUST_USE int undo_all(const Run *run, UndoLog *undo_log, Error *error);
