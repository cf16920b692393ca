/* The folders that kubelets, Pods and CNI plugins write to. What was in them before bootstrap is the site's. */
#pragma once

#include <sys/stat.h>

#include "agent/bootstrap/snapshot.h"
#include "agent/bootstrap/undo_log.h"

/* Fills in the snapshot's files: all that are there, or only those `made_before` a time. */
MUST_USE int cluster_files_note(Snapshot *snapshot, Usec made_before, Error *error);

/* Before the release hooks, whose tools empty whole folders. The site's files go into the undo log, so that undoing it
 * brings them back. Configuration that came later may be an administrator's, and is copied to the folder `removed`. */
MUST_USE int cluster_files_protect(const Run *run, const Snapshot *snapshot, UndoLog *undo_log, Error *error);

/* Whether Pods or a CNI plugin have left any. */
bool cluster_files_exist(const Snapshot *snapshot);
/* Removes them, and puts back the site's CNI configuration where a plugin has renamed or joined it. */
MUST_USE int cluster_files_remove(const Run *run, const Snapshot *snapshot, Error *error);
