#include "agent/disks/zeroing.h"

#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#define READ_BYTES (4 * 1024 * 1024)

/* The descriptor is direct, so it is the device that answers. */
static int verify_range(int fd, const ByteRange *range, char *buffer, Error *error) {
    for (int64_t at = range->start, end = at + range->size; at < end;) {
        ssize_t got = pread(fd, buffer, (size_t)MIN(end - at, READ_BYTES), at);
        if (got <= 0)
            return error_set_errno(error, got < 0 ? errno : EIO, "cannot read back from byte %" PRId64, at);
        if (buffer[0] || memcmp(buffer, buffer + 1, (size_t)got - 1) != 0)
            return error_set(error, EIO, "it still holds data after byte %" PRId64 ", which has been zeroed", at);
        at += got;
    }
    return 0;
}

/* The kernel has the device write zeroes if it can, and sends them if not. It is never a mere discard, nor a command
 * such as NVMe's sanitize, which reaches other namespaces. */
static int zero_range(int fd, const ByteRange *range, char *buffer, Error *error) {
    if (fallocate(fd, FALLOC_FL_ZERO_RANGE | FALLOC_FL_KEEP_SIZE, range->start, range->size) < 0 || fdatasync(fd) < 0)
        return error_set_errno(error, errno, "cannot write from byte %" PRId64, range->start);
    return verify_range(fd, range, buffer, error);
}

static void *zero_ranges(void *userdata) {
    Zeroing *zeroing = userdata;
    AUTO(free) char *buffer = must_allocate(aligned_alloc(READ_BYTES, READ_BYTES));
    FOR_EACH(range, &zeroing->ranges) {
        zeroing->result = zeroing->must_stop ? error_set(&zeroing->error, ECANCELED, "it was stopped")
                                             : zero_range(zeroing->fd, range, buffer, &zeroing->error);
        if (zeroing->result < 0)
            break;
        zeroing->bytes_done += range->size;
    }
    zeroing->has_ended = true;
    return NULL;
}

void zeroing_start(Zeroing *zeroing) {
    int r = pthread_create(&zeroing->thread, NULL, zero_ranges, zeroing);
    zeroing->has_thread = r == 0;
    if (r != 0) {
        zeroing->result = error_set_errno(&zeroing->error, r, "cannot start a thread");
        zeroing->has_ended = true;
    }
}

void zeroing_finish(Zeroing *zeroing) {
    if (TAKE(zeroing->has_thread))
        pthread_join(zeroing->thread, NULL);
}
