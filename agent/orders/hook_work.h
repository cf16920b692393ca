/* The work of the kind `hook`: one hook of operation.d, run once. */
#pragma once

#include "agent/work/run.h"

Reason hook_work_refuse(const Job *job, const char *records_folder, Error *error);
MUST_USE int hook_work_run(Run *run, Error *error);
