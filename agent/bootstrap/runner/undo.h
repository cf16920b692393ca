/* Takes back what the journal lists, as far as it is still bootstrap's own. */
#pragma once

#include "agent/bootstrap/record.h"
#include "agent/bootstrap/runner/journal.h"

/* When the data has ended: marks the files as its commands have left them. */
MUST_USE int undo_seal(const Workplace *workplace, Journal *journal, Error *error);
/* Loads the journal. One that was never sealed, by a runner that was killed or by release 0.1.0, is sealed now by the
 * ages of things. The record's file is such a clue, so call this before it is next written. */
MUST_USE int undo_load(const Workplace *workplace, const Record *record, Journal *ret, Error *error);
/* Before the release hooks, which may remove a file whose earlier contents are the site's. */
MUST_USE int undo_protect_replaced_files(const Workplace *workplace, Journal *journal, Error *error);
MUST_USE int undo_all(const Workplace *workplace, const Journal *journal, Error *error);
