/* Carries out the key mounts, and takes it back. */
#pragma once

#include "agent/bootstrap/undo_log.h"
#include "agent/cloud_config/storage.h"

MUST_USE int mounts_apply(const Run *run, UndoLog *undo_log, const MountStep *step, Error *error);
/* Each first takes all of the assignment's lines out of fstab, so that one reboot cures every -EBUSY. */
MUST_USE int mounts_undo_mount(const Run *run, const UndoLog *undo_log, const Change *change, Error *error);
MUST_USE int mounts_undo_swap(const Run *run, const UndoLog *undo_log, const Change *change, Error *error);
