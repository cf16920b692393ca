/* Whether root may run a file. */
#pragma once

#include "lib/base/error.h"

/* Fails, saying why, unless root alone can change the file at the absolute `path`, and what that path leads to. */
MUST_USE int trust_check_program(const char *path, Error *error);
/* Fails unless a program can begin with the text `start`. The kernel would only say that the file does not exist, or
 * has the wrong format. */
MUST_USE int trust_check_start(const char *name, const char *start, Error *error);
