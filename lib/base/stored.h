/* A struct kept on disk, as a JSON object with a `version` beside its fields. */
#pragma once

#include "lib/base/schema.h"

/* Fills a zeroed struct, which stays so on failure: -ENOENT without the file, -EPROTO for another version. */
MUST_USE int stored_read(const char *path, int version, const Schema *schema, void *object, Error *error);
/* Durably and for root alone, making the folder if need be. */
MUST_USE int stored_write(const char *path, int version, const Schema *schema, const void *object, Error *error);
/* The same, for text. */
MUST_USE int stored_write_text(const char *path, const char *text, Error *error);
/* The same, for text that root may run. */
MUST_USE int stored_write_script(const char *path, const char *text, Error *error);

/* From now on writes are errands. One that the disk does not take in time fails with -ETIMEDOUT, though it may still
 * land, and so does every other until it has ended. */
void stored_stop_waiting_for_disk(void);
