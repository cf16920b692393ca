/* Adds users with the host's own shadow tools. Of a user who exists already, only the password,
 * its lock, the sudo rules and the SSH keys are changed, as in cloud-init. */
#pragma once

#include "agent/bootstrap/undo_log.h"
#include "agent/cloud_config/data.h"

MUST_USE int users_apply(const Run *run, UndoLog *undo_log, const UserStep *user, Error *error);
MUST_USE int users_apply_keys(const Run *run, UndoLog *undo_log, const UserStep *user, Error *error);
