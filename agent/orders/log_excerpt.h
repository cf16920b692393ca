/* What an order for logs asks for, cut to the last LOGS_MAX_BYTES and to whole lines. */
#pragma once

#include "lib/api/work.h"
#include "lib/base/buffer.h"

/* The end of a log file. */
MUST_USE int log_excerpt_of_file(const char *path, Buffer *out, Error *error);

/* The words of a journalctl that prints the newest entry first, so that it can be stopped once there is enough. */
MUST_USE int log_excerpt_command(const LogsOrder *order, StringList *out, Error *error);
/* Puts what that has printed, of which the end may be cut off, in the order of time. */
void log_excerpt_of_journal(const Buffer *newest_first, bool is_cut, Buffer *out);
