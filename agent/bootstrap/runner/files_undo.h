/* Takes files and folders back. */
#pragma once

#include "agent/bootstrap/runner/journal.h"

/* Adds the file's present state to the marks, if it has not changed after `end`. */
void files_mark(Change *change, Usec end);

MUST_USE int files_undo_write(const Workplace *workplace, const Journal *journal, const Change *change, Error *error);
MUST_USE int files_undo_removal(const Workplace *workplace, const Journal *journal, const Change *change, Error *error);
MUST_USE int files_undo_added_folder(const Workplace *workplace, const Journal *journal, const Change *change,
                                     Error *error);
