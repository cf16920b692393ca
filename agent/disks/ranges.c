#include "agent/disks/ranges.h"

#include <sys/param.h>

#define MIB (INT64_C(1) << 20)
#define GIB (INT64_C(1) << 30)

/* This holds all that libblkid knows of: ZFS's four labels, both GPTs, md's and LVM's headers, LUKS2's copies. */
#define EDGE_BYTES (8 * MIB)
/* More than a stripe's chunk, so that it need not be known which member has a label, and where in its chunk. */
#define LABEL_MARGIN_BYTES (4 * MIB)
#define ERASE_STEP_BYTES (256 * MIB)

/* Ceph 19 and later recognise an OSD by any of these copies of the label that is at its start. */
static const int64_t bluestore_labels[] = {GIB, 10 * GIB, 100 * GIB, 1000 * GIB};

/* `from` and `to` count from the volume's start, and may lie outside it. */
static void add_range(ByteRanges *ranges, const VolumePiece *volume, int64_t from, int64_t to, int64_t sector_bytes) {
    int64_t start = volume->start + MAX(from, 0), end = volume->start + MIN(to, volume->size);
    if (start >= end)
        return;
    start -= start % sector_bytes;
    *LIST_APPEND(ranges) = (ByteRange){start, roundup(end, sector_bytes) - start};
}

static void add_edges(ByteRanges *ranges, const VolumePiece *volume, int64_t sector_bytes) {
    add_range(ranges, volume, MAX(volume->size - EDGE_BYTES, EDGE_BYTES), volume->size, sector_bytes);
    add_range(ranges, volume, 0, EDGE_BYTES, sector_bytes);
}

ByteRanges ranges_of_signatures(const DiskLayout *layout, int64_t sector_bytes) {
    ByteRanges ranges = {0};
    for (size_t i = layout->volumes.count; i-- > 0;) {
        const VolumePiece *volume = &layout->volumes.items[i];
        FOR_EACH_IN_ARRAY(label, bluestore_labels) {
            int64_t place = (*label - volume->offset) / volume->stripes;
            add_range(&ranges, volume, place - LABEL_MARGIN_BYTES, place + LABEL_MARGIN_BYTES, sector_bytes);
        }
        add_edges(&ranges, volume, sector_bytes);
    }
    return ranges;
}

/* Backwards, since metadata lies before what it tells of. */
ByteRanges ranges_of_whole_disk(int64_t size) {
    const VolumePiece disk = {0, size};
    ByteRanges ranges = {0};
    for (int64_t end = size - EDGE_BYTES; end > EDGE_BYTES; end -= ERASE_STEP_BYTES)
        add_range(&ranges, &disk, MAX(end - ERASE_STEP_BYTES, EDGE_BYTES), end, 1);
    add_edges(&ranges, &disk, 1);
    return ranges;
}
