/* Takes appended lines out of a text that others have edited since. */
#pragma once

#include "lib/base/buffer.h"

/* Writes `present` to `out`, without the lines of `appended`. As many copies of a line as `before` had always stay.
 * Returns whether all of them were found. */
bool appended_lines_remove(const Buffer *before, const Buffer *appended, const Buffer *present, Buffer *out);
