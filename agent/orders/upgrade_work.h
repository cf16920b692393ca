/* The `upgrade` operation. A held order already fetches, so that a dead mirror costs no drain. */
#pragma once

#include "agent/work/run.h"

Reason upgrade_work_refuse(const Job *job, const char *records_folder, Error *error);
MUST_USE int upgrade_work_run(Run *run, Error *error);
