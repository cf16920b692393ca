#include "lib/api/kept_disk.h"

#include "lib/base/text.h"

static bool has_common_identity(const KeptDisk *kept, const DigestDisk *disk) {
    return (kept->serial && disk->serial) || (kept->wwn && disk->wwn);
}

static bool agree(const char *a, const char *b) {
    return !a || !b || streq(a, b);
}

bool kept_disk_may_be(const KeptDisk *kept, const DigestDisk *disk) {
    if (!has_common_identity(kept, disk))
        return streq(kept->path, disk->path);
    return agree(kept->serial, disk->serial) && agree(kept->wwn, disk->wwn);
}

const DigestDisk *kept_disk_find(const KeptDisk *kept, const InventoryDigest *inventory) {
    const DigestDisk *found = NULL;
    size_t count = 0;
    FOR_EACH(disk, &inventory->disks) {
        if (!kept_disk_may_be(kept, disk))
            continue;
        /* Serial numbers repeat, and the kernel's names change at boot. */
        if (streq(kept->path, disk->path) && text_after_prefix(disk->path, "/dev/disk/"))
            return disk;
        found = disk;
        count++;
    }
    return count == 1 && has_common_identity(kept, found) ? found : NULL;
}

static bool is_replaced(const KeptDisk *kept, const Assignment *assignment, const ReleaseOrder *order,
                        const char *group) {
    FOR_EACH(disk, &assignment->disks)
        if (!release_destroys(order, disk) && streq(kept->group, group) && streq(kept->name, disk->name))
            return true;
    return false;
}

json_t *kept_disks_after_release(const Host *host, const ReleaseOrder *order, const char *group) {
    const Assignment *assignment = host->spec.assignment;
    json_auto_t *added = json_array();
    FOR_EACH(disk, &assignment->disks) {
        const KeptDisk kept = {disk->name, (char *)group, disk->path, disk->serial, disk->wwn};
        if (group && !release_destroys(order, disk))
            json_array_append_new(added, schema_encode(&kept_disk_schema, &kept));
    }
    if (json_array_size(added) == 0)
        return NULL;

    json_t *all = json_array();
    FOR_EACH(kept, &host->spec.kept_disks)
        if (!is_replaced(kept, assignment, order, group))
            json_array_append_new(all, schema_encode(&kept_disk_schema, kept));
    json_array_extend(all, added);
    /* Only records of disks that have left the host can add up to so many. */
    while (json_array_size(all) > HOST_MAX_KEPT_DISKS)
        json_array_remove(all, 0);
    return all;
}

json_t *kept_disks_encode(const KeptDiskList *disks) {
    json_t *all = disks->count > 0 ? json_array() : json_null();
    FOR_EACH(kept, disks)
        json_array_append_new(all, schema_encode(&kept_disk_schema, kept));
    return all;
}
