/* What a wipe zeroes, and in which order. Each range is on the disk for good before the next begins, and what tells of
 * a volume goes after that volume. So after a power cut the rest is still found, and the disk does not look blank. */
#pragma once

#include "agent/disks/layout.h"

typedef struct ByteRange {
    int64_t start;
    int64_t size;
} ByteRange;
typedef LIST_OF(ByteRange) ByteRanges;

/* The places where each volume can have a signature, in whole sectors. The caller frees `items`. */
ByteRanges ranges_of_signatures(const DiskLayout *layout, int64_t sector_bytes);
/* Every byte, once. */
ByteRanges ranges_of_whole_disk(int64_t size);
