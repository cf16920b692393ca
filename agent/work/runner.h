/* The runner: the process that changes the host. It does one job, records how that went, and exits. */
#pragma once

#include "agent/work/run.h"

/* The whole of `ferrule-agent --runner FOLDER`; returns its exit status. */
int runner_main(const char *folder, const WorkKind *(*find_kind)(const char *name));
