/* The two kinds of work that an assignment orders, and the reset. docs/bootstrap.md lists their steps. */
#pragma once

#include "agent/work/run.h"

#define DEFAULT_BOOTSTRAP_SECONDS 1800

MUST_USE int bootstrap_run(Run *run, Error *error);
MUST_USE int release_run(Run *run, Error *error);
RecordStage release_stage_after_failure(const Run *run, const char *step);

Reason refuse_unless_free(const Job *job, const char *records_folder, Error *error);
MUST_USE int reset_run(Run *run, Error *error);
RecordStage reset_stage_after_failure(const Run *run, const char *step);
