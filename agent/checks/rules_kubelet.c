/* Whether a kubelet could run here. */
#include "agent/checks/rules.h"
#include "agent/host/distributions.h"
#include "agent/inventory/value.h"
#include "lib/base/text.h"

/* What kubeadm asks of a control plane, and the share of its disk below which a kubelet evicts pods. */
#define CONTROL_PLANE_CPUS 2
#define CONTROL_PLANE_MEMORY_BYTES (INT64_C(1700) << 20)
#define EVICTION_PERCENT 10
#define EVICTION_PERCENT_WITH_IMAGES 15

/* The settings were validated when they were read. */
static int64_t bytes_of(const char *quantity) {
    int64_t bytes;
    return text_parse_quantity(quantity, &bytes) ? bytes : 0;
}

void check_cpu(const CheckInput *input, Check *check) {
    long long online = input->inventory->cpu.threads, wanted = input->settings->min_cpus;
    if (online == 0)
        check_set(check, CHECK_UNKNOWN, "Mount sysfs on /sys.", "the CPUs cannot be counted");
    else if (online < wanted)
        check_set(check, CHECK_FAIL, "Bring CPUs online, or lower checks.minCPUs.",
                  "%lld of the %lld required CPUs are online", online, wanted);
    else if (online < CONTROL_PLANE_CPUS)
        check_set(check, CHECK_WARN, "Use this host as a worker only.", "one CPU is too few for a control plane");
    else
        check_set(check, CHECK_PASS, NULL, "%lld CPUs are online", online);
}

void check_memory(const CheckInput *input, Check *check) {
    int64_t total = input->inventory->memory.total_bytes;
    AUTO(free) char *size = text_format_bytes(total);
    if (total == 0)
        check_set(check, CHECK_UNKNOWN, "Mount procfs on /proc.", "/proc/meminfo cannot be read");
    else if (total < bytes_of(input->settings->min_memory))
        check_set(check, CHECK_FAIL, "Add memory, or lower checks.minMemory.",
                  "%s of memory is usable, and %s is required", size, input->settings->min_memory);
    else if (total < CONTROL_PLANE_MEMORY_BYTES)
        check_set(check, CHECK_WARN, "Use this host as a worker only.",
                  "%s of memory is too little for a control plane", size);
    else
        check_set(check, CHECK_PASS, NULL, "%s of memory is usable", size);
}

void check_disk_space(const CheckInput *input, Check *check) {
    static const char remedy[] = "Free some space there, or grow the file system.";
    const Readings *readings = input->readings;
    int64_t wanted = bytes_of(input->settings->min_free_disk);
    AUTO(free) char *size = text_format_bytes(wanted);
    int percent = readings->images_are_apart ? EVICTION_PERCENT : EVICTION_PERCENT_WITH_IMAGES;
    if (!readings->disk_path)
        check_set(check, CHECK_UNKNOWN, "Check that /var/lib is mounted.", "free space cannot be measured");
    else if (readings->disk_free_bytes < wanted)
        check_set(check, CHECK_FAIL, remedy, "%s has less than %s free", readings->disk_path, size);
    else if (readings->disk_free_bytes < readings->disk_total_bytes / 100 * percent)
        check_set(check, CHECK_WARN, remedy, "%s has less than %d%% free, at which a kubelet evicts pods",
                  readings->disk_path, percent);
    else
        check_set(check, CHECK_PASS, NULL, "%s has at least %s free", readings->disk_path, size);
}

/* Nothing is run that cannot be recorded, so a free host must not be picked. A running Node loses nothing yet. */
void check_state_folder(const CheckInput *input, Check *check) {
    if (input->readings->state_fault)
        check_set(check, input->facts->assigned || input->facts->joined ? CHECK_WARN : CHECK_FAIL,
                  "Free some space there, or fix the file system: until then no bootstrap, release or certificate "
                  "can be recorded.",
                  "%s", input->readings->state_fault);
    else
        check_set(check, CHECK_PASS, NULL, "the state folder can be written");
}

/* Only a warning: k3s allows swap, a kubelet can be told to, and bootstrap data often turns it off. */
void check_swap(const CheckInput *input, Check *check) {
    AUTO(free) char *listed = check_list_some(&input->readings->swap_devices, ", ");
    if (input->readings->swap_devices.count > 0)
        check_set(check, CHECK_WARN,
                  "Run swapoff -a and remove it from /etc/fstab, or set the kubelet's failSwapOn to false.",
                  "swap is on (%s), and by default a kubelet then refuses to start", listed);
    else
        check_set(check, CHECK_PASS, NULL, "swap is off");
}

void check_cgroups(const CheckInput *input, Check *check) {
    static const char *const required[] = {"cpu", "cpuset", "memory", "pids"};
    static const char use_version_2[] = "Boot with systemd.unified_cgroup_hierarchy=1.";
    const Readings *readings = input->readings;
    AUTO(string_list_clear) StringList missing = {0};
    FOR_EACH_IN_ARRAY(controller, required)
        if (!string_list_contains(&readings->cgroup_controllers, *controller))
            string_list_add(&missing, *controller);
    AUTO(free) char *listed = check_list_some(&missing, ", ");
    if (readings->cgroup_version == 0)
        check_set(check, CHECK_FAIL, use_version_2, "no cgroups are mounted on /sys/fs/cgroup");
    else if (missing.count > 0)
        check_set(check, CHECK_FAIL, "Enable them on the kernel's command line, as with cgroup_enable=memory.",
                  "cgroup controllers are missing: %s", listed);
    else if (readings->cgroup_version == 1)
        check_set(check, CHECK_WARN, use_version_2,
                  "the host has cgroup v1, which a kubelet refuses by default from 1.35");
    else
        check_set(check, CHECK_PASS, NULL, "the host has cgroup v2");
}

/* Only a warning: bootstrap data often sets these. */
void check_kernel(const CheckInput *input, Check *check) {
    AUTO(string_list_clear) StringList faults = {0};
    FOR_EACH(module, &input->readings->missing_modules)
        string_list_take(&faults, xasprintf("the module %s is not installed", *module));
    FOR_EACH(pair, &input->settings->sysctls) {
        const char *found = string_map_get(&input->readings->sysctls, pair->key);
        AUTO(free) char *wanted = inventory_text(pair->value);
        if (!streq(found, wanted))
            string_list_take(&faults, xasprintf("%s is %s, not %s", pair->key, found ?: "absent", pair->value));
    }
    AUTO(free) char *listed = check_list_some(&faults, "; ");
    if (faults.count > 0)
        check_set(check, CHECK_WARN,
                  "Install this kernel's modules, and set sysctls in /etc/sysctl.d or in the bootstrap data.", "%s",
                  listed);
    else
        check_set(check, CHECK_PASS, NULL, "modules and sysctls are as required");
}

/* One that is stopped and not enabled is for the bootstrap data to start. */
void check_runtime(const CheckInput *input, Check *check) {
    const char *active = NULL, *down = NULL;
    for (const char *const *unit = runtime_units; *unit; unit++) {
        const char *state = string_map_get(&input->probed->unit_states, *unit);
        if (word_is_among(state, "active reloading refreshing"))
            active = *unit;
        else if (word_is_among(state, "failed activating") ||
                 (streq(state, "inactive") && string_list_contains(&input->readings->enabled_runtimes, *unit)))
            down = *unit;
    }
    /* A Node says so itself, and the other distributions bring their own runtime. */
    const Distribution *distribution = distribution_find(input->inventory->os.kubelet);
    bool blocks_bootstrap =
        !input->facts->assigned && !input->facts->joined && !(distribution && distribution->has_own_runtime);
    if (active)
        check_set(check, CHECK_PASS, NULL, "%s is active", active);
    else if (down)
        check_set(check, blocks_bootstrap ? CHECK_FAIL : CHECK_WARN, "See why with systemctl status, and start it.",
                  "the container runtime %s is not running", down);
    else if (input->probed->has_systemd && input->probed->unit_states.count == 0)
        check_set(check, CHECK_UNKNOWN, "Check that D-Bus runs: systemctl status dbus.service",
                  "systemd has not said whether the container runtime runs");
    else
        check_set(check, CHECK_PASS, NULL, "no container runtime is meant to run yet");
}

static void add_all(StringList *list, const StringList *more) {
    FOR_EACH(item, more)
        string_list_add(list, *item);
}

/* Pod logs beside a CNI plugin's state show that a Node was reset by halves, and its next Pods would not start. */
void check_leftovers(const CheckInput *input, Check *check) {
    const Traces *traces = &input->readings->traces;
    AUTO(string_list_clear) StringList found = {0};
    add_all(&found, &traces->blocking);
    add_all(&found, &traces->network);
    if (traces->pod_logs)
        string_list_add(&found, "logs in " POD_LOG_FOLDER);
    AUTO(free) char *listed = check_list_some(&found, ", "), *data = check_list_some(&traces->data, ", ");
    if (input->facts->assigned || input->facts->joined)
        check_set(check, CHECK_PASS, NULL, "the host is in use");
    else if (traces->blocking.count > 0 || (traces->pod_logs && traces->network.count > 0))
        check_set(
            check, CHECK_FAIL,
            "If that cluster is done with this host, reset it (as with kubeadm reset), remove the files and reboot.",
            "a cluster has left %s", listed);
    else if (found.count > 0)
        check_set(check, CHECK_WARN, "Remove whatever is not yours.", "a cluster may have left %s%s%s", listed,
                  traces->data.count > 0 ? ", and data in " : "", data);
    else if (traces->other_networks.count > 0)
        check_set(check, CHECK_WARN, "Move it out of " CNI_CONFIGURATION_FOLDER ".",
                  "until a cluster's network plugin is up, its Pods would join the network of %s%s%s",
                  traces->other_networks.items[0], traces->data.count > 0 ? "; a cluster's data is kept in " : "",
                  data);
    else if (traces->data.count > 0)
        check_set(check, CHECK_WARN, "Remove it once nobody wants it: the next cluster on this host can read it.",
                  "a cluster's data is kept in %s", data);
    else
        check_set(check, CHECK_PASS, NULL, "no cluster has left anything behind");
}
