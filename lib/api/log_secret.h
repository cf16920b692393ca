/* The Secret that holds the end of a host's log after a failure. Its type, which nobody can change, marks it as ours.
 */
#pragma once

#include "lib/api/core.h"
#include "lib/api/names.h"

#define LOG_SECRET_PREFIX "ferrule-log-"
#define LOG_SECRET_TYPE FERRULE_GROUP "/ferrule-log"
#define LOG_SECRET_MAX_BYTES (32 * 1024) /* of each log */

/* The keys. Beside each, KEY.assignment has the ID of the assignment that it is about. */
#define LOG_OF_BOOTSTRAP "bootstrap"
#define LOG_OF_RELEASE "release"

/* Its struct is a bare ObjectMeta. */
extern const KubeKind log_secret_kind;

/* Allocated. */
char *log_secret_name(const char *host_name);
/* Adds a log to a merge patch. */
void log_secret_put(json_t *patch, const char *key, const char *assignment_id, const Buffer *log);
/* The log, safe for a terminal and allocated; NULL if the Secret has none of that assignment, or for NULL, of any. */
char *log_secret_get(const Secret *secret, const char *key, const char *assignment_id);
