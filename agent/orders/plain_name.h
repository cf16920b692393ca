/* The CRDs allow only plain names in an order. The agent is root, so it does not rely on that. */
#pragma once

#include "lib/base/error.h"

/* Letters, digits and, but for the first character, those in `punctuation`. `what` is for the error. */
MUST_USE int plain_name_check(const char *what, const char *name, const char *punctuation, Error *error);
