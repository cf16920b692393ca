/* The two kinds of work that an assignment orders. docs/bootstrap.md lists their steps. */
#pragma once

#include "agent/work/run.h"

#define DEFAULT_BOOTSTRAP_SECONDS 1800

MUST_USE int bootstrap_run(Run *run, Error *error);
MUST_USE int release_run(Run *run, Error *error);
RecordStage release_stage_after_failure(const Run *run, const char *step);
