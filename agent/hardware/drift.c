#include "agent/hardware/drift.h"

#include "lib/base/log.h"
#include "lib/base/text.h"

/* A file that cannot be read is kept: replacing it would hide a loss. */
static void load(DriftKeeper *keeper) {
    Error error;
    baseline_clear(&keeper->baseline);
    int r = baseline_read(keeper->state_dir, &keeper->baseline, &error);
    keeper->loaded = true;
    keeper->has_baseline = r >= 0;
    string_take(&keeper->fault,
                r < 0 && r != -ENOENT ? xasprintf("the baseline cannot be read: %s", error.message) : NULL);
}

static void adopt(DriftKeeper *keeper, const Baseline *present) {
    Error error;
    baseline_clear(&keeper->baseline);
    schema_copy(&baseline_schema, present, &keeper->baseline);
    keeper->has_baseline = true;
    if (baseline_write(keeper->state_dir, present, &error) < 0)
        log_warning("the hardware baseline will be lost at a restart: %s", error.message);
    else
        log_info("the current hardware is now the baseline");
}

static bool needs_new_baseline(const DriftKeeper *keeper, const Baseline *present, const char *hash, bool accepted,
                               bool complete) {
    if (!keeper->has_baseline)
        return accepted || (complete && !keeper->fault);
    AUTO(free) char *stored_hash = baseline_hash(&keeper->baseline);
    return !streq(hash, stored_hash) && (accepted || (complete && baseline_is_foreign(&keeper->baseline, present)));
}

DriftFinding drift_keeper_compare(DriftKeeper *keeper, const Inventory *inventory, const HostFacts *facts,
                                  bool complete) {
    if (!keeper->loaded)
        load(keeper);
    AUTO(baseline_clear) Baseline present = baseline_from_inventory(inventory);
    baseline_note_assigned_disks(&present, facts->assignment);
    DriftFinding finding = {baseline_hash(&present)};
    if (!keeper->read_only &&
        needs_new_baseline(keeper, &present, finding.hash, streq(finding.hash, facts->accepted_hardware), complete))
        adopt(keeper, &present);
    Error error;
    if (keeper->has_baseline && baseline_update_spares(&keeper->baseline, &present) && !keeper->read_only &&
        baseline_write(keeper->state_dir, &keeper->baseline, &error) < 0)
        log_warning("%s", error.message);
    if (keeper->has_baseline)
        finding.drift = baseline_compare(&keeper->baseline, &present, inventory);
    else
        finding.note = keeper->fault ?: "there is no baseline until the agent has run on a host that has started up";
    return finding;
}

void drift_keeper_clear(DriftKeeper *keeper) {
    baseline_clear(&keeper->baseline);
    free(keeper->state_dir);
    free(keeper->fault);
}
