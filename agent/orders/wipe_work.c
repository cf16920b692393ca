#include "agent/orders/wipe_work.h"

#include "agent/bootstrap/work.h"
#include "agent/disks/wipe.h"
#include "lib/api/inventory.h"
#include "lib/base/text.h"

static int choose_disk(const Inventory *inventory, const char *identity, ResolvedDiskList *chosen, Error *error) {
    const Disk *disk = NULL;
    FOR_EACH(each, &inventory->disks) {
        if (!disk_has_identity(each, identity))
            continue;
        if (disk)
            return error_set(error, EINVAL, "both %s and %s have the serial number or WWN %s", disk->name, each->name,
                             identity);
        disk = each;
    }
    if (!disk)
        return error_set(error, ENOENT, "no disk has the serial number or WWN %s", identity);
    FOR_EACH(earlier, chosen)
        if (streq(earlier->path, disk->path))
            return 0;
    const ResolvedDisk borrowed = {(char *)identity, disk->path, disk->size_bytes, disk->serial, disk->wwn};
    schema_copy(&resolved_disk_schema, &borrowed, LIST_APPEND(chosen));
    return 0;
}

/* From the inventory that the agent has reported, which is what the order was made from. */
static int choose_disks(const Job *job, ResolvedDiskList *ret, Error *error) {
    const WipeOrder *order = job->order.wipe;
    if (!order || order->disks.count == 0 || order->method == WIPE_UNSET)
        return error_set(error, EINVAL, "the order names no disk, or a method that this agent does not know");
    AUTO(inventory_clear) Inventory inventory = {0};
    int r = schema_decode(&inventory_schema, job->inventory, &inventory, error);
    FOR_EACH(identity, &order->disks)
        r = r ?: choose_disk(&inventory, *identity, ret, error);
    return r;
}

Reason wipe_work_refuse(const Job *job, const char *records_folder, Error *error) {
    ResolvedDiskList chosen = {0};
    Reason reason = refuse_unless_free(job, records_folder, error);
    if (!reason && choose_disks(job, &chosen, error) < 0)
        reason = REASON_DiskNotFound;
    schema_clear_list(&resolved_disk_schema, &chosen);
    return reason;
}

int wipe_work_run(Run *run, Error *error) {
    ResolvedDiskList chosen = {0};
    WipeTargets targets = {0};
    int r = choose_disks(run->job, &chosen, error) ?: run_save(run, RECORD_STARTED, (WorkResult){0}, error);
    FOR_EACH(disk, &chosen)
        *LIST_APPEND(&targets) = (WipeTarget){disk, run->job->order.wipe->method == WIPE_EVERY_BLOCK};
    r = r ?: disks_wipe(run, &targets, RECORD_STARTED, error);
    free(targets.items);
    schema_clear_list(&resolved_disk_schema, &chosen);
    if (r == -ECANCELED)
        return run_save_error(run, REASON_Interrupted, STEP_WIPE, error);
    return r < 0 ? run_save_error(run, REASON_WipeFailed, STEP_WIPE, error) : run_save_success(run, error);
}
