/* Sets a user's password, for bootstrap and for its undoing. */
#pragma once

#include "agent/work/run.h"

MUST_USE int password_set(const Run *run, const char *name, const char *password, bool hashed, Error *error);
