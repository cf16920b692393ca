#include "agent/bootstrap/snapshot_steps.h"

#include <fcntl.h>

#include "agent/bootstrap/cluster_files.h"
#include "agent/bootstrap/files.h"
#include "agent/bootstrap/units.h"
#include "agent/host/distributions.h"
#include "agent/leftovers/network.h"

int snapshot_take(const Run *run, Snapshot *ret, Error *error) {
    *ret = (Snapshot){.start_time = timestamp_now().seconds, .network = network_digests()};
    int r = cluster_files_note(ret, ANY_TIME, error) ?: units_note_start(ret, error);
    return r ?: snapshot_save(run, ret, error);
}

int snapshot_finish(const Run *run, Snapshot *snapshot, Error *error) {
    snapshot->end_time = timestamp_now().seconds;
    return units_note_end(run, snapshot, error) ?: snapshot_save(run, snapshot, error);
}

/* 0 if that is not known. */
static Usec time_born(const char *path) {
    struct statx status;
    return path && statx(AT_FDCWD, path, 0, STATX_BTIME, &status) == 0 ? files_time_born(&status) : 0;
}

/* `start` is when the data began to run, or 0 if none did. */
static int reconstruct(Usec start, Snapshot *ret, Error *error) {
    *ret = (Snapshot){.adopted = !start};
    FOR_EACH(distribution, &distributions)
        start = start ?: time_born(distribution->made_by_joining);
    ret->end_time = start ? (int64_t)(start / SECONDS(1)) : timestamp_now().seconds;
    ret->start_time = ret->adopted && start ? 0 : ret->end_time;
    return cluster_files_note(ret, start ?: ANY_TIME, error);
}

int snapshot_recall(const Run *run, int64_t time_limit_seconds, Snapshot *ret, Error *error) {
    int r = snapshot_load(run, ret, error);
    if (r >= 0 && ret->end_time > 0)
        return 0;
    if (r < 0 && r != -ENOENT)
        run_log(run, "%s; going by the files' ages", error->message);
    if (r < 0) {
        r = reconstruct(time_born(run->folder), ret, error); /* it is made just before the data runs */
    } else {
        int64_t now = timestamp_now().seconds, limit = ret->start_time + time_limit_seconds;
        ret->end_time = now < limit ? now : limit;
        r = units_note_end(run, ret, error);
    }
    /* A full disk does not stop a release, which may well make room. */
    if (r >= 0 && snapshot_save(run, ret, error) < 0)
        run_log(run, "%s", error->message);
    return r;
}

static bool has_been_member(void) {
    AUTO(string_list_clear) StringList paths = DISTRIBUTIONS_LIST(membership);
    FOR_EACH(path, &paths)
        if (access(*path, F_OK) == 0)
            return true;
    return false;
}

int snapshot_infer(const Run *run, Snapshot *ret, Error *error) {
    int r = snapshot_load(run, ret, error); /* from before a reboot */
    if (r != -ENOENT)
        return r;
    r = reconstruct(0, ret, error);
    /* With no sign of a cluster, every file is the site's, and is protected from the distributions' own resets. */
    ret->adopted = ret->start_time == 0 || has_been_member();
    return r ?: snapshot_save(run, ret, error);
}
