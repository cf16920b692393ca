/* Hex, base64, SHA-256 and gzip. Strings are allocated; bytes are appended to a Buffer. */
#pragma once

#include "lib/base/buffer.h"
#include "lib/base/error.h"

char *hex_encode(const void *data, size_t size);
char *sha256_hex(const void *data, size_t size);

char *base64_encode(const void *data, size_t size);
/* Line breaks and blanks are skipped. */
MUST_USE int base64_decode(const char *text, Buffer *out, Error *error);

bool gzip_has_magic(const void *data, size_t size);
MUST_USE int gzip_decompress(const void *data, size_t size, size_t max_bytes, Buffer *out, Error *error);
