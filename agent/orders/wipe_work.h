/* The `wipe` operation: some disks of a free host. */
#pragma once

#include "agent/work/run.h"

Reason wipe_work_refuse(const Job *job, const char *records_folder, Error *error);
MUST_USE int wipe_work_run(Run *run, Error *error);
