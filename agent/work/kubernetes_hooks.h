/* The hooks that put Kubernetes on the host. Unlike others they are run by name, and their last error is reported. */
#pragma once

#include "agent/work/run.h"

#define KUBERNETES_HOOK_INSTALL "install"
#define KUBERNETES_HOOK_FETCH "fetch"
#define KUBERNETES_HOOK_UPGRADE "upgrade"

/* Its path, allocated; NULL if it is missing or masked. */
char *kubernetes_hook_find(const Job *job, const char *name);
/* Saves `stage` first. Returns 1 to go on. Otherwise the record says what has become of the work. */
MUST_USE int kubernetes_hook_run(const Run *run, const char *path, RecordStage stage, Reason if_failed, Error *error);
