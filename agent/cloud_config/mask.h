/* Hides what looks like a credential in text that leaves the host. It goes by form alone, so it cannot be complete. */
#pragma once

#include "lib/base/alloc.h"

/* Cleaned as by text_clean_block(), and allocated. Masking comes before cutting, so that a cut cannot disguise a
 * secret. The first keeps the start of the text, on one line; the second keeps the end. */
char *mask_line(const char *text, size_t max_bytes);
char *mask_tail(const char *data, size_t size, size_t max_bytes);
/* All of it, with its lines. */
char *mask_block(const char *data, size_t size);
