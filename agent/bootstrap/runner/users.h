/* Adds users with the host's own shadow tools. Of a user who exists already, only the password,
 * its lock, the sudo rules and the SSH keys are changed, as in cloud-init. */
#pragma once

#include "agent/bootstrap/data/data.h"
#include "agent/bootstrap/runner/journal.h"

MUST_USE int users_apply(const Workplace *workplace, Journal *journal, const UserStep *user, Error *error);
MUST_USE int users_set_password(const Workplace *workplace, const char *name, const char *password, bool hashed,
                                Error *error);
