/* Logging: structured entries when standard error is the journal, else one line each on standard error.
 * FERRULE_DEBUG=1 in the environment adds the debug level. */
#pragma once

#include <syslog.h>

#include "lib/base/alloc.h"

void log_init(void);
void log_add_debug_level(void);

/* Names what the following entries are about (FERRULE_OBJECT in the journal, else a prefix), until it is set to NULL.
 * The text is borrowed. */
void log_set_object(const char *object);

void log_write(int priority, const char *file, int line, const char *function, const char *format, ...) PRINTF(5, 6);

#define log_at(priority, ...) log_write(priority, __FILE__, __LINE__, __func__, __VA_ARGS__)
#define log_error(...) log_at(LOG_ERR, __VA_ARGS__)
#define log_warning(...) log_at(LOG_WARNING, __VA_ARGS__)
#define log_info(...) log_at(LOG_INFO, __VA_ARGS__)
#define log_debug(...) log_at(LOG_DEBUG, __VA_ARGS__)
