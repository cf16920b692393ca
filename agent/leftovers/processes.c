#include "agent/leftovers/processes.h"

#include <stdio.h>
#include <sys/syscall.h>
#include <time.h>

#include "agent/host/distributions.h"
#include "agent/inventory/sysfs.h"
#include "agent/inventory/value.h"
#include "lib/base/text.h"

#define MAX_FILE_BYTES (2 * 1024 * 1024)
#define MAX_DESCRIPTIONS 16
#define KERNEL_THREAD 0x00200000 /* PF_KTHREAD */

#define LIFELINES "dhclient dhcpcd udhcpc wpa_supplicant sshd ferrule-agent"

typedef struct Process {
    int folder; /* in /proc. It stays this process's, even if the ID is reused */
    char name[64];
    int64_t age_seconds;
} Process;

/* False for a kernel thread, and for a process that has ended. */
static bool read_status(Process *process) {
    AUTO(buffer_clear) Buffer line = {0};
    if (!sysfs_read(process->folder, "stat", MAX_FILE_BYTES, &line))
        return false;
    const char *name = strchr(line.data, '('), *name_end = strrchr(line.data, ')');
    AUTO(string_list_clear) StringList fields = string_list_split(name && name_end ? name_end + 1 : "", " ");
    enum {
        STATE = 0,
        FLAGS = 6,
        START_TIME = 19
    }; /* counted from after the name */
    int64_t flags, start;
    if (fields.count <= START_TIME || strchr("ZX", fields.items[STATE][0]) ||
        !text_parse_int(fields.items[FLAGS], 10, &flags) || (flags & KERNEL_THREAD) ||
        !text_parse_int(fields.items[START_TIME], 10, &start))
        return false;
    struct timespec now;
    clock_gettime(CLOCK_BOOTTIME, &now);
    process->age_seconds = now.tv_sec - start / sysconf(_SC_CLK_TCK);
    snprintf(process->name, sizeof process->name, "%.*s", (int)(name_end - name - 1), name + 1);
    return true;
}

static bool is_in_unit(const char *cgroups, const char *unit) {
    AUTO(free) char *itself = xasprintf("/%s\n", unit), *below = xasprintf("/%s/", unit);
    return strstr(cgroups, itself) || strstr(cgroups, below);
}

static bool has_variable(const Process *process, const char *name, const char *value) {
    AUTO(buffer_clear) Buffer variables = {0};
    AUTO(free) char *wanted = xasprintf("%s=%s", name, value);
    if (sysfs_read(process->folder, "environ", MAX_FILE_BYTES, &variables))
        for (const char *each = variables.data; each < variables.data + variables.size; each += strlen(each) + 1)
            if (streq(each, wanted))
                return true;
    return false;
}

static ProcessKinds classify(const Process *process, const ProcessSearch *search) {
    ProcessKinds kinds = 0;
    FOR_EACH(distribution, &distributions)
        if (distribution->processes && word_is_among(process->name, distribution->processes) &&
            process->age_seconds >= search->min_kubelet_age_seconds)
            kinds |= PROCESS_KUBELET;
    AUTO(buffer_clear) Buffer cgroups = {0};
    if (!sysfs_read(process->folder, "cgroup", MAX_FILE_BYTES, &cgroups))
        return kinds;
    if (strstr(cgroups.data, ":/kubepods"))
        kinds |= PROCESS_OF_POD;
    if (search->units)
        FOR_EACH(unit, search->units)
            if (is_in_unit(cgroups.data, *unit))
                kinds |= PROCESS_OF_UNIT;
    if ((search->runner_unit && is_in_unit(cgroups.data, search->runner_unit)) ||
        (search->assignment_id && has_variable(process, ASSIGNMENT_VARIABLE, search->assignment_id)))
        kinds |= PROCESS_OF_DATA;
    return kinds;
}

/* Moves on to the next process of the cluster, and returns its kinds, or 0 at the end. */
static ProcessKinds next_process(DIR *proc, const ProcessSearch *search, Process *process) {
    for (const struct dirent *entry; proc && (entry = readdir(proc));) {
        int64_t pid;
        if (!text_parse_int(entry->d_name, 10, &pid) || pid == getpid())
            continue;
        close_at_scope_end(&process->folder);
        process->folder = openat(dirfd(proc), entry->d_name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
        ProcessKinds kinds = read_status(process) ? classify(process, search) : 0;
        if (kinds)
            return kinds;
    }
    close_at_scope_end(&process->folder);
    return 0;
}

static char *describe(const Process *process, ProcessKinds kinds) {
    if (kinds & PROCESS_OF_POD)
        return xstrdup("running Pods");
    return xasprintf("a running %s%s", process->name, kinds & PROCESS_KUBELET ? "" : " from the bootstrap data");
}

ProcessKinds processes_find(const ProcessSearch *search, StringList *descriptions) {
    AUTO(closedir) DIR *proc = opendir("/proc");
    Process process = {.folder = -1};
    ProcessKinds all = 0;
    for (ProcessKinds kinds; (kinds = next_process(proc, search, &process)); all |= kinds) {
        AUTO(free) char *description = describe(&process, kinds);
        if (descriptions && descriptions->count < MAX_DESCRIPTIONS && !string_list_contains(descriptions, description))
            string_list_take(descriptions, TAKE(description));
    }
    return all;
}

bool processes_signal_those_of_data(const ProcessSearch *search, int signal) {
    AUTO(closedir) DIR *proc = opendir("/proc");
    Process process = {.folder = -1};
    bool any = false;
    for (ProcessKinds kinds; (kinds = next_process(proc, search, &process));)
        if ((kinds & PROCESS_OF_DATA) && !word_is_among(process.name, LIFELINES))
            any |= syscall(SYS_pidfd_send_signal, process.folder, signal, NULL, 0) == 0;
    return any;
}
