#include "agent/checks/readings.h"

#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/timex.h>
#include <sys/utsname.h>

#include "agent/checks/probe.h"
#include "agent/inventory/sysfs.h"
#include "lib/base/errand.h"
#include "lib/base/text.h"

#define MAX_MODULE_INDEX_BYTES (16 * 1024 * 1024)
#define UNSYNCHRONIZED_ERROR_USEC 16000000 /* where the kernel's estimate stops growing */

/* clang-format off */
DEFINE_SCHEMA(readings_schema, Readings,
    FIELD(Readings, clock_synchronized, "clockSynchronized"),
    FIELD(Readings, disk_path, "diskPath"),
    FIELD(Readings, disk_free_bytes, "diskFreeBytes"),
    FIELD(Readings, disk_total_bytes, "diskTotalBytes"),
    FIELD(Readings, images_are_apart, "imagesAreApart"),
    FIELD(Readings, state_fault, "stateFault"),
    FIELD(Readings, swap_devices, "swapDevices"),
    FIELD(Readings, cgroup_version, "cgroupVersion"),
    FIELD(Readings, cgroup_controllers, "cgroupControllers"),
    FIELD(Readings, missing_modules, "missingModules"),
    FIELD(Readings, sysctls, "sysctls"),
    FIELD(Readings, enabled_runtimes, "enabledRuntimes"),
    FIELD_STRUCT(Readings, traces, "traces", traces_schema));
/* clang-format on */

/* As timedatectl judges it: chrony can leave STA_UNSYNC set on a clock that it keeps right. */
static OptionalBool read_clock(void) {
    struct timex clock = {0};
    return adjtimex(&clock) < 0 ? (OptionalBool){0} : (OptionalBool){true, clock.maxerror < UNSYNCHRONIZED_ERROR_USEC};
}

static bool are_images_apart_from(const char *folder) {
    struct stat own, images;
    bool has_images = stat("/var/lib/containerd", &images) == 0 || stat("/var/lib/containers", &images) == 0;
    return has_images && stat(folder, &own) == 0 && own.st_dev != images.st_dev;
}

static void read_disk_space(Readings *readings) {
    static const char *const folders[] = {"/var/lib/kubelet", "/var/lib", "/"};
    FOR_EACH_IN_ARRAY(folder, folders) {
        struct statvfs space;
        if (statvfs(*folder, &space) < 0 || space.f_blocks == 0)
            continue;
        readings->disk_path = xstrdup(*folder);
        readings->disk_free_bytes = (int64_t)(space.f_bavail * space.f_frsize);
        readings->disk_total_bytes = (int64_t)(space.f_blocks * space.f_frsize);
        readings->images_are_apart = are_images_apart_from(*folder);
        return;
    }
}

/* Root may use the blocks that are held back from others. A folder that is yet to be made is judged by its parent. */
static char *find_state_fault(const char *folder) {
    AUTO(free) char *parent = file_folder_of(folder);
    struct statvfs space;
    if (statvfs(folder, &space) < 0 && statvfs(parent, &space) < 0)
        return NULL;
    if (space.f_flag & ST_RDONLY)
        return xasprintf("%s is on a read-only file system", folder);
    bool full = (space.f_blocks > 0 && space.f_bfree == 0) || (space.f_files > 0 && space.f_ffree == 0);
    return full ? xasprintf("%s is on a full file system", folder) : NULL;
}

static void read_swap(StringList *devices) {
    AUTO(free) char *table = file_read_trimmed("/proc/swaps");
    AUTO(string_list_clear) StringList lines = string_list_split(table ?: "", "\n");
    FOR_EACH(line, &lines)
        if (**line == '/')
            string_list_take(devices, xstrndup(*line, strcspn(*line, " \t")));
}

static void read_cgroups(Readings *readings) {
    AUTO(close) int top = sysfs_open(AT_FDCWD, "/sys/fs/cgroup");
    if (sysfs_exists(top, "cgroup.controllers")) {
        AUTO(free) char *controllers = sysfs_line(top, "cgroup.controllers");
        readings->cgroup_controllers = string_list_split(controllers ?: "", " ");
        readings->cgroup_version = 2;
    } else {
        readings->cgroup_controllers = sysfs_list(top, ".", "");
        readings->cgroup_version = readings->cgroup_controllers.count > 0;
    }
}

/* Dashes and underscores in a module's name are one and the same. */
static void read_module_indexes(Buffer *indexes) {
    struct utsname names;
    AUTO(free) char *path = xasprintf("/lib/modules/%s", uname(&names) == 0 ? names.release : "");
    AUTO(close) int folder = sysfs_open(AT_FDCWD, path);
    buffer_append_text(indexes, "\n");
    sysfs_read(folder, "modules.builtin", MAX_MODULE_INDEX_BYTES, indexes);
    sysfs_read(folder, "modules.dep", MAX_MODULE_INDEX_BYTES, indexes);
    text_replace(indexes->data, '-', '_');
}

static void find_missing_modules(const StringList *wanted, StringList *missing) {
    AUTO(buffer_clear) Buffer indexes = {0};
    FOR_EACH(module, wanted) {
        AUTO(free) char *name = text_replace(xstrdup(*module), '-', '_');
        AUTO(free) char *loaded = xasprintf("/sys/module/%s", name);
        AUTO(free) char *file = xasprintf("/%s.ko", name);
        if (sysfs_exists(AT_FDCWD, loaded))
            continue;
        if (!indexes.data)
            read_module_indexes(&indexes);
        if (!strstr(buffer_text(&indexes), file))
            string_list_add(missing, *module);
    }
}

static void read_sysctls(const StringMap *wanted, StringMap *found) {
    FOR_EACH(pair, wanted) {
        /* As for sysctl(8), a name with slashes is taken as it is, for interfaces with dots in theirs. */
        AUTO(free) char *path = xasprintf("/proc/sys/%s", pair->key);
        AUTO(free) char *value = sysfs_text(AT_FDCWD, strchr(pair->key, '/') ? path : text_replace(path, '.', '/'));
        string_map_set(found, pair->key, value);
    }
}

static void find_enabled_runtimes(StringList *units) {
    for (const char *const *unit = runtime_units; *unit; unit++) {
        AUTO(free) char *link = xasprintf("/etc/systemd/system/multi-user.target.wants/%s", *unit);
        if (sysfs_exists(AT_FDCWD, link))
            string_list_add(units, *unit);
    }
}

Readings readings_take(const CheckSettings *settings, const char *state_dir, bool in_use) {
    errand_describe("measuring the free space of the state folder");
    Readings readings = {.clock_synchronized = read_clock(), .state_fault = find_state_fault(state_dir)};
    errand_describe("measuring the free space of /var/lib/kubelet");
    read_disk_space(&readings);
    errand_describe("reading swap, cgroups, kernel modules and sysctls");
    read_swap(&readings.swap_devices);
    read_cgroups(&readings);
    find_missing_modules(&settings->kernel_modules, &readings.missing_modules);
    read_sysctls(&settings->sysctls, &readings.sysctls);
    find_enabled_runtimes(&readings.enabled_runtimes);
    errand_describe("looking for what a cluster has left");
    if (!in_use)
        readings.traces = traces_find();
    return readings;
}
