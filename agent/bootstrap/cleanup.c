#include "agent/bootstrap/cleanup.h"

#include <mntent.h>
#include <signal.h>

#include "agent/bootstrap/cluster_files.h"
#include "agent/bootstrap/undo.h"
#include "agent/bootstrap/units.h"
#include "agent/cloud_config/data.h"
#include "agent/leftovers/network.h"
#include "agent/leftovers/processes.h"
#include "lib/base/file.h"
#include "lib/base/text.h"

#define UNDO_TIME_LIMIT_SECONDS 300
#define BOOT_TIME_LIMIT_SECONDS 120
#define TIME_TO_END SECONDS(3)
#define LOOK_INTERVAL MILLISECONDS(50)

#define STEP_VERIFY "verify"
#define STEP_UNMOUNT "unmount"

static bool pod_volumes_are_mounted(void) {
    FILE *mounts = setmntent("/proc/self/mounts", "re");
    bool found = false;
    for (const struct mntent *mount; mounts && !found && (mount = getmntent(mounts));)
        found = strstr(mount->mnt_dir, "/volumes/kubernetes.io~");
    if (mounts)
        endmntent(mounts);
    return found;
}

/* A reboot ends a hung container and frees a busy mount, so each step that fails gets one. Unless it is ordered, it
 * must promise something: while the kubelet runs, the hooks have not got as far as what a reboot cures. */
bool cleanup_claim_reboot(const Run *run, const char *step, bool reboot_is_ordered) {
    ProcessKinds running = processes_find(&(ProcessSearch){0}, NULL);
    bool may_cure = streq(step, STEP_VERIFY) || streq(step, STEP_UNMOUNT) ||
                    (!(running & PROCESS_KUBELET) && (running || pod_volumes_are_mounted()));
    bool reboot = reboot_is_ordered || (may_cure && run->job->settings.reboot_if_needed);
    if (!reboot || !step || string_list_contains(&run->record->reboots, step))
        return false;
    string_list_add(&run->record->reboots, step);
    return true;
}

void cleanup_await_boot(Run *run) {
    run_set_time_limit(run, BOOT_TIME_LIMIT_SECONDS);
    if (systemd_is_present())
        run_program_succeeds(run, ARGV("systemctl", "is-system-running", "--wait"), NULL);
    run_clear_time_limit(run);
}

static void protect_site_files(const Run *run, const Snapshot *snapshot) {
    AUTO(undo_log_clear) UndoLog undo_log = {0};
    Error error;
    if (undo_log_load(run, &undo_log, &error) < 0 || undo_protect_replaced_files(run, &undo_log, &error) < 0 ||
        cluster_files_protect(run, snapshot, &undo_log, &error) < 0)
        run_log(run, "the hooks may delete the host's own files: %s", error.message);
}

static ProcessSearch search_for(const Run *run, const Snapshot *snapshot) {
    return (ProcessSearch){0, run->record->id, snapshot->runner_unit, &snapshot->started_units};
}

static void end_processes_of_data(const ProcessSearch *search) {
    Usec deadline = clock_monotonic() + TIME_TO_END;
    for (int signal = SIGTERM; processes_signal_those_of_data(search, signal) && signal != SIGKILL;) {
        usleep(LOOK_INTERVAL);
        signal = clock_monotonic() < deadline ? 0 : SIGKILL;
    }
}

static int undo_changes(const Run *run, Error *error) {
    AUTO(undo_log_clear) UndoLog undo_log = {0};
    int r = file_remove_durably(BOOTSTRAP_SENTINEL, error) ?: undo_load(run, &undo_log, error);
    return r ?: undo_all(run, &undo_log, error);
}

/* The hooks come first, as they may need the files that bootstrap wrote. */
int cleanup_host(Run *run, const Snapshot *snapshot, Error *error) {
    protect_site_files(run, snapshot);
    AUTO(free) char *start = xasprintf("%lld", (long long)snapshot->start_time);
    setenv("FERRULE_BOOTSTRAP_TIME", start, true);
    int r = run_hooks(run, HOOK_RELEASE, REASON_ReleaseHookFailed, error);
    if (r <= 0)
        return r;

    run_set_time_limit(run, UNDO_TIME_LIMIT_SECONDS);
    const ProcessSearch search = search_for(run, snapshot);
    r = units_undo(run, snapshot, error);
    end_processes_of_data(&search);
    r = r ?: undo_changes(run, error);
    return r < 0 ? run_save_error(run, REASON_UndoFailed, r == -EBUSY ? STEP_UNMOUNT : STEP_UNDO, error) : 1;
}

static int verify_nothing_runs(const Run *run, const Snapshot *snapshot, Error *error) {
    const ProcessSearch search = search_for(run, snapshot);
    Usec deadline = clock_monotonic() + TIME_TO_END;
    while (processes_find(&search, NULL) && clock_monotonic() < deadline)
        usleep(LOOK_INTERVAL);

    AUTO(string_list_clear) StringList found = {0};
    processes_find(&search, &found);
    if (pod_volumes_are_mounted())
        string_list_add(&found, "Pods' volumes mounted");
    AUTO(free) char *listed = string_list_join(&found, ", ");
    return found.count > 0 ? error_set(error, EBUSY, "after the release hooks the host still has %s", listed) : 0;
}

/* Nothing but a reboot surely takes back what a CNI plugin has put into the kernel. NULL if none is needed. */
static char *find_reason_to_reboot(const Run *run, const Snapshot *snapshot, bool reboot_is_ordered) {
    if (string_list_contains(&run->record->reboots, REBOOT_AFTER_CLEANING))
        return NULL;
    if (reboot_is_ordered)
        return xstrdup("the cleanup is Reboot");
    if (snapshot->network.count == 0)
        return cluster_files_exist(snapshot) ? xstrdup("Pods have run here") : NULL;

    AUTO(string_map_clear) StringMap now = network_digests();
    AUTO(string_list_clear) StringList changed = {0};
    FOR_EACH(aspect, &snapshot->network)
        if (!streq(aspect->value, string_map_get(&now, aspect->key)))
            string_list_add(&changed, aspect->key);
    AUTO(free) char *listed = string_list_join(&changed, ", ");
    return changed.count > 0 ? xasprintf("its %s are not as before bootstrap", listed) : NULL;
}

int cleanup_verify(Run *run, const Snapshot *snapshot, bool reboot_is_ordered, char **ret_why_reboot, Error *error) {
    run_set_time_limit(run, UNDO_TIME_LIMIT_SECONDS);
    if (verify_nothing_runs(run, snapshot, error) < 0)
        return run_save_error(run, REASON_ClusterStillRunning, STEP_VERIFY, error);
    AUTO(free) char *reason = find_reason_to_reboot(run, snapshot, reboot_is_ordered);
    if (cluster_files_remove(run, snapshot, error) < 0)
        return run_save_error(run, REASON_UndoFailed, STEP_UNDO, error);
    run_log(run, "the host is reset%s%s", reason ? ", and needs a reboot: " : "", reason ?: "");
    sync(); /* or a power cut could bring a credential back to a host that is on record as clean */
    *ret_why_reboot = TAKE(reason);
    return 1;
}
