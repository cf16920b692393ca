#include "agent/bootstrap/cluster_files.h"

#include <fnmatch.h>
#include <stdio.h>

#include "agent/bootstrap/files.h"
#include "agent/host/distributions.h"
#include "agent/leftovers/traces.h"
#include "lib/base/file.h"
#include "lib/base/text.h"
#include "lib/base/tree.h"

#define MAX_CONFIGURATION_BYTES (256 * 1024)
#define CNI_PROGRAM_FOLDER "/opt/cni/bin"

typedef enum Treatment {
    SWEEP = 1 << 0,     /* what is new there is removed */
    PROTECT = 1 << 1,   /* a distribution's reset removes the site's files there too */
    CONFIGURE = 1 << 2, /* people put files there by hand */
} Treatment;

/* Not /opt/cni/bin: programs mislead nobody, and the next bootstrap may count on a package that is installed. */
static const struct {
    const char *path;
    Treatment treatment;
} folders[] = {
    {CNI_CONFIGURATION_FOLDER, SWEEP | PROTECT | CONFIGURE},
    {"/etc/kubernetes/manifests", PROTECT | CONFIGURE},
    {"/etc/kubernetes/pki", PROTECT},
    {"/var/lib/kubelet", PROTECT},
    {"/var/lib/kubelet/seccomp", PROTECT | CONFIGURE},
    {POD_LOG_FOLDER, SWEEP},
    {"/etc/cni/multus", SWEEP},
    {"/etc/kubernetes/cni", SWEEP},
    {"/etc/kubernetes/tmp", SWEEP},
    {"/etc/origin/openvswitch", SWEEP},
    {"/etc/origin/ovn", SWEEP},
    {"/run/calico", SWEEP},
    {"/run/cilium", SWEEP},
    {"/run/flannel", SWEEP},
    {"/var/lib/calico", SWEEP},
    {"/var/lib/cilium", SWEEP},
    {"/var/lib/cni", SWEEP},
    {"/var/lib/kube-router", SWEEP},
    {"/var/lib/ovn-kubernetes", SWEEP},
    {"/var/lib/weave", SWEEP},
    {"/var/log/antrea", SWEEP},
    {"/var/log/calico", SWEEP},
    {"/var/log/containers", SWEEP},
    {"/var/log/kube-ovn", SWEEP},
};

/* However old they are. */
static const char *const never_the_sites[] = {
    (POD_LOG_FOLDER "/*"),
    "/var/log/containers/*_*_*-*.log",
    NULL,
};

/* Other container tools share the folders, and make these when they are first used. */
static const char *const never_the_clusters[] = {"*/cni/*podman*", "*/cni/*nerdctl*", NULL};

static const char *const words_near_secrets[] = {"token", "key", "pass", "secret", "auth", "credential"};

typedef struct FolderWalk {
    const Run *run;
    const Snapshot *snapshot;
    Treatment treatment; /* of the present folder */
    void *result;
    Usec made_before;
    const char *const *distributions_files;
} FolderWalk;

static int walk_folders(Treatment wanted, TreeVisit visit, FolderWalk *walk, Error *error) {
    int r = 0;
    FOR_EACH_IN_ARRAY(folder, folders) {
        walk->treatment = folder->treatment;
        if (r >= 0 && (folder->treatment & wanted))
            r = tree_walk(folder->path, visit, walk, error);
    }
    return r;
}

static bool matches_any(const char *const *patterns, const char *path) {
    for (; *patterns; patterns++)
        if (fnmatch(*patterns, path, 0) == 0)
            return true;
    return false;
}

/* NULL unless it is a small file of plain text. */
static char *read_configuration(const TreeEntry *entry) {
    AUTO(buffer_clear) Buffer text = {0};
    if (!S_ISREG(entry->status.stx_mode) || file_read(entry->path, MAX_CONFIGURATION_BYTES, &text, NULL) < 0)
        return NULL;
    json_auto_t *storable = strlen(text.data) == text.size ? json_string(text.data) : NULL;
    return storable ? buffer_take(&text) : NULL;
}

static int note_file(const TreeEntry *entry, void *userdata, UNUSED Error *error) {
    const FolderWalk *walk = userdata;
    Snapshot *snapshot = walk->result;
    Usec made = files_time_born(&entry->status) ?: files_time(&entry->status.stx_mtime);
    if (matches_any(never_the_sites, entry->path) || matches_any(walk->distributions_files, entry->path) ||
        made > walk->made_before)
        return 0;
    AUTO(free) char *path = text_clean_line(entry->path, strlen(entry->path));
    AUTO(free) char *text = text_after_prefix(path, CNI_CONFIGURATION_FOLDER) ? read_configuration(entry) : NULL;
    string_map_set(&snapshot->cni_configurations, path, text);
    string_list_take(&snapshot->files, TAKE(path));
    return 0;
}

int cluster_files_note(Snapshot *snapshot, Usec made_before, Error *error) {
    AUTO(string_list_clear) StringList patterns = DISTRIBUTIONS_LIST(own_files);
    string_list_take(&patterns, NULL);
    FolderWalk walk = {
        .result = snapshot, .made_before = made_before, .distributions_files = (const char *const *)patterns.items};
    int r = walk_folders(SWEEP | PROTECT, note_file, &walk, error);
    string_list_sort(&snapshot->files);
    return r;
}

static int set_aside(const Run *run, const TreeEntry *entry, Error *error) {
    AUTO(free) char *text = read_configuration(entry);
    FOR_EACH_IN_ARRAY(word, words_near_secrets)
        if (!text || strcasestr(text, *word))
            return 0;
    AUTO(free) char *copy = NULL;
    int r = run_keep_copy(run, entry->path, &(Buffer){.data = text, .size = strlen(text)}, &copy, error);
    if (r >= 0)
        run_log(run, "keeping a copy of %s as %s", entry->path, copy);
    return r;
}

static int protect_file(const TreeEntry *entry, void *userdata, Error *error) {
    const FolderWalk *walk = userdata;
    const Snapshot *snapshot = walk->snapshot;
    if (!S_ISREG(entry->status.stx_mode))
        return 0;
    bool was_there = snapshot_has_file(snapshot, entry->path);
    if ((walk->treatment & CONFIGURE) && entry->status.stx_mtime.tv_sec >= snapshot->end_time && !was_there)
        return set_aside(walk->run, entry, error);
    return was_there && !snapshot->adopted ? files_protect(walk->run, walk->result, entry->path, error) : 0;
}

int cluster_files_protect(const Run *run, const Snapshot *snapshot, UndoLog *undo_log, Error *error) {
    return walk_folders(PROTECT, protect_file, &(FolderWalk){run, snapshot, .result = undo_log}, error);
}

static bool is_new(const Snapshot *snapshot, const TreeEntry *entry) {
    return !snapshot_has_file(snapshot, entry->path) && !matches_any(never_the_clusters, entry->path);
}

static int stop_at_new_file(const TreeEntry *entry, void *userdata, UNUSED Error *error) {
    const FolderWalk *walk = userdata;
    return is_new(walk->snapshot, entry) ? -EEXIST : 0;
}

bool cluster_files_exist(const Snapshot *snapshot) {
    return walk_folders(SWEEP, stop_at_new_file, &(FolderWalk){.snapshot = snapshot}, NULL) < 0;
}

static bool belongs_to_package(const Run *run, const char *path) {
    return run_program_succeeds(run, ARGV("dpkg-query", "--search", path), NULL) ||
           run_program_succeeds(run, ARGV("rpm", "--query", "--file", path), NULL);
}

/* Cilium, for one, renames every configuration but its own. */
static const char *find_earlier_name(const Snapshot *snapshot, const char *text) {
    FOR_EACH(earlier, &snapshot->cni_configurations)
        if (streq(earlier->value, text) && access(earlier->key, F_OK) < 0)
            return earlier->key;
    return NULL;
}

/* Service meshes add their plugin to the configuration that they find. No Pod starts while it lacks its cluster. */
static bool has_gained_new_plugin(const Snapshot *snapshot, const char *earlier, const char *text) {
    json_auto_t *configuration = json_loads(text, 0, NULL);
    size_t index;
    const json_t *plugin;
    json_array_foreach(json_at(configuration, "plugins"), index, plugin) {
        const char *type = json_text_at(plugin, "type") ?: "";
        AUTO(free) char *program = xasprintf(CNI_PROGRAM_FOLDER "/%s", type);
        struct stat status;
        if (!strstr(earlier, type) && stat(program, &status) == 0 && status.st_ctime >= snapshot->end_time)
            return true;
    }
    return false;
}

static int sweep_configuration(const FolderWalk *walk, const TreeEntry *entry, Error *error) {
    const Snapshot *snapshot = walk->snapshot;
    AUTO(free) char *text = read_configuration(entry);
    const char *earlier = string_map_get(&snapshot->cni_configurations, entry->path);
    if (earlier && text && has_gained_new_plugin(snapshot, earlier, text)) {
        run_log(walk->run, "taking the cluster's plugin out of %s", entry->path);
        return file_write_durably(entry->path, earlier, strlen(earlier), entry->status.stx_mode & ALLPERMS, error);
    }
    if (!is_new(snapshot, entry) || belongs_to_package(walk->run, entry->path))
        return 0;
    const char *name = find_earlier_name(snapshot, text);
    run_log(walk->run, "%s %s", name ? "giving its earlier name back to" : "removing", entry->path);
    if (name)
        return rename(entry->path, name) < 0 ? error_set_errno(error, errno, "cannot restore %s", name) : 0;
    return tree_entry_remove(entry, error);
}

static int sweep_file(const TreeEntry *entry, void *userdata, Error *error) {
    const FolderWalk *walk = userdata;
    if (walk->treatment & CONFIGURE)
        return sweep_configuration(walk, entry, error);
    return is_new(walk->snapshot, entry) ? tree_entry_remove(entry, error) : 0;
}

int cluster_files_remove(const Run *run, const Snapshot *snapshot, Error *error) {
    return walk_folders(SWEEP, sweep_file, &(FolderWalk){run, snapshot}, error);
}
