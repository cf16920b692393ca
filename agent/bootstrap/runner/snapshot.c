#include "agent/bootstrap/runner/snapshot.h"

#include <fcntl.h>

#include "agent/bootstrap/runner/cluster_files.h"
#include "agent/bootstrap/runner/units.h"
#include "agent/leftovers/network.h"
#include "lib/base/stored.h"
#include "lib/base/text.h"

#define SNAPSHOT_VERSION 1

/* clang-format off */
DEFINE_SCHEMA(snapshot_schema, Snapshot,
    FIELD(Snapshot, start_time, "startTime"),
    FIELD(Snapshot, end_time, "endTime"),
    FIELD(Snapshot, adopted, "adopted"),
    FIELD(Snapshot, runner_unit, "runnerUnit"),
    FIELD(Snapshot, files, "files"),
    FIELD(Snapshot, cni_configurations, "cniConfigurations"),
    FIELD(Snapshot, network, "network"),
    FIELD(Snapshot, unit_links, "unitLinks"),
    FIELD(Snapshot, active_units, "activeUnits"),
    FIELD(Snapshot, added_unit_links, "addedUnitLinks"),
    FIELD(Snapshot, started_units, "startedUnits"));
/* clang-format on */

/* Each is made when a kubelet first joins, and not again. */
static const char *const folders_made_by_joining[] = {"/var/lib/kubelet/pki", "/etc/rancher/node",
                                                      "/var/lib/k0s/kubelet"};

static char *snapshot_path(const Workplace *workplace) {
    return xasprintf("%s/snapshot.json", workplace->folder);
}

static int save(const Workplace *workplace, const Snapshot *snapshot, Error *error) {
    AUTO(free) char *path = snapshot_path(workplace);
    return stored_write(path, SNAPSHOT_VERSION, &snapshot_schema, snapshot, error);
}

int snapshot_take(const Workplace *workplace, Snapshot *ret, Error *error) {
    *ret = (Snapshot){.start_time = timestamp_now().seconds, .network = network_digests()};
    int r = cluster_files_note(ret, NULL, error) ?: units_note_start(ret, error);
    return r ?: save(workplace, ret, error);
}

int snapshot_finish(const Workplace *workplace, Snapshot *snapshot, Error *error) {
    snapshot->end_time = timestamp_now().seconds;
    return units_note_end(workplace, snapshot, error) ?: save(workplace, snapshot, error);
}

static bool read_birth(const char *path, struct statx_timestamp *ret) {
    struct statx status;
    if (statx(AT_FDCWD, path, 0, STATX_BTIME, &status) < 0 || !(status.stx_mask & STATX_BTIME))
        return false;
    *ret = status.stx_btime;
    return true;
}

/* The work folder is made just before the data runs. */
static int reconstruct(const Workplace *workplace, Snapshot *ret, Error *error) {
    struct statx_timestamp start;
    if (read_birth(workplace->folder, &start)) {
        ret->start_time = ret->end_time = start.tv_sec;
        return cluster_files_note(ret, &start, error);
    }
    *ret = (Snapshot){.adopted = true, .end_time = timestamp_now().seconds};
    FOR_EACH_IN_ARRAY(folder, folders_made_by_joining) {
        if (read_birth(*folder, &start)) {
            ret->end_time = start.tv_sec;
            return cluster_files_note(ret, &start, error);
        }
    }
    ret->start_time = ret->end_time;
    return cluster_files_note(ret, NULL, error);
}

int snapshot_recall(const Workplace *workplace, int64_t time_limit_seconds, Snapshot *ret, Error *error) {
    AUTO(free) char *path = snapshot_path(workplace);
    int r = stored_read(path, SNAPSHOT_VERSION, &snapshot_schema, ret, error);
    if (r >= 0 && ret->end_time > 0)
        return 0;
    if (r < 0 && r != -ENOENT)
        workplace_log(workplace, "%s; going by the files' ages", error->message);
    if (r < 0) {
        r = reconstruct(workplace, ret, error);
    } else {
        int64_t now = timestamp_now().seconds, limit = ret->start_time + time_limit_seconds;
        ret->end_time = now < limit ? now : limit;
        r = units_note_end(workplace, ret, error);
    }
    /* A full disk does not stop a release, which may well make room. */
    if (r >= 0 && save(workplace, ret, error) < 0)
        workplace_log(workplace, "%s", error->message);
    return r;
}

static int compare_paths(const void *path, const void *item) {
    return strcmp(path, *(char *const *)item);
}

bool snapshot_has_file(const Snapshot *snapshot, const char *path) {
    const StringList *files = &snapshot->files;
    AUTO(free) char *as_stored = text_clean_line(path, strlen(path));
    return files->count > 0 && bsearch(as_stored, files->items, files->count, sizeof *files->items, compare_paths);
}
