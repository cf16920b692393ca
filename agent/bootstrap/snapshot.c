#include "agent/bootstrap/snapshot.h"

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

static char *snapshot_path(const Run *run) {
    return xasprintf("%s/snapshot.json", run->folder);
}

int snapshot_save(const Run *run, const Snapshot *snapshot, Error *error) {
    AUTO(free) char *path = snapshot_path(run);
    return stored_write(path, SNAPSHOT_VERSION, &snapshot_schema, snapshot, error);
}

int snapshot_load(const Run *run, Snapshot *ret, Error *error) {
    AUTO(free) char *path = snapshot_path(run);
    return stored_read(path, SNAPSHOT_VERSION, &snapshot_schema, ret, error);
}

static int compare_paths(const void *path, const void *item) {
    return strcmp(path, *(char *const *)item);
}

bool snapshot_has_file(const Snapshot *snapshot, const char *path) {
    const StringList *files = &snapshot->files;
    AUTO(free) char *as_stored = text_clean_line(path, strlen(path));
    return files->count > 0 && bsearch(as_stored, files->items, files->count, sizeof *files->items, compare_paths);
}
