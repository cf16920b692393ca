/* Passwords, and the field of /etc/shadow that holds them. */
#pragma once

#include "agent/work/run.h"

MUST_USE int password_set(const Run *run, const char *name, const char *password, bool hashed, Error *error);
/* Writes the field as it stands. Newer shadow tools refuse what is no hash, such as the "!!" that older ones wrote. */
MUST_USE int password_write_field(const Run *run, const char *name, const char *field, Error *error);
/* Whether a hash is in the field, locked or not. */
bool password_exists(const char *field);
