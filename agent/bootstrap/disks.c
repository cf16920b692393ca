#include "agent/bootstrap/disks.h"

#include "agent/inventory/scan.h"
#include "lib/base/text.h"

#define SETTLE_TIME_LIMIT_SECONDS 120

static bool differs(const char *chosen, const char *present) {
    return chosen && !streq(chosen, present);
}

static bool link_leads_elsewhere(const Disk *disk) {
    AUTO(free) char *node = text_replace(xasprintf("/dev/%s", disk->name), '!', '/');
    AUTO(free) char *target = realpath(disk->path, NULL);
    return target && !streq(target, node);
}

/* NULL if nothing is wrong; allocated. */
static char *find_fault(const ResolvedDisk *chosen, const Inventory *inventory, bool untouched) {
    const Disk *disk = NULL;
    FOR_EACH(each, &inventory->disks)
        if (streq(each->path, chosen->path))
            disk = each;
    if (!disk)
        return chosen->serial || chosen->wwn || chosen->contents
                   ? xstrdup("that path no longer leads to exactly one disk")
                   : NULL;
    if (differs(chosen->serial, disk->serial) || differs(chosen->wwn, disk->wwn) ||
        (chosen->size_bytes && chosen->size_bytes != disk->size_bytes) || link_leads_elsewhere(disk))
        return xstrdup("the device there has another serial number, WWN or size");
    if (untouched && disk->in_use && !(chosen->kept && disk->dormant))
        return xstrdup("it is in use now");
    if (untouched && !chosen->kept && differs(chosen->contents, disk->contents))
        return xasprintf("its contents were %s, and are %s", chosen->contents, disk->contents ?: "not known");
    return NULL;
}

static int compare_with_host(const Assignment *assignment, bool untouched, Error *error) {
    AUTO(inventory_clear) Inventory inventory = {0};
    inventory_scan(&inventory, SCAN_DISKS, NULL);
    FOR_EACH(chosen, &assignment->disks) {
        AUTO(free) char *fault = find_fault(chosen, &inventory, untouched);
        if (fault)
            return error_set(error, ESTALE, "the disk %s, %s, is not as it was when it was chosen: %s", chosen->name,
                             chosen->path, fault);
    }
    return 0;
}

int disks_verify(Run *run, const Assignment *assignment, bool untouched, Error *error) {
    if (assignment->disks.count == 0)
        return 0;
    /* After a boot or a write, udev may not have looked at the disks yet. */
    run_set_time_limit(run, SETTLE_TIME_LIMIT_SECONDS);
    run_program_succeeds(run, ARGV("udevadm", "settle"), NULL);
    int r = compare_with_host(assignment, untouched, error);
    run_clear_time_limit(run);
    return r;
}
