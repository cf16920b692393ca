#include <fnmatch.h>

#include "agent/inventory/disk_identity.h"
#include "agent/inventory/disk_use.h"
#include "agent/inventory/parts.h"
#include "agent/inventory/pci.h"
#include "agent/inventory/sysfs.h"
#include "agent/inventory/value.h"
#include "lib/base/map.h"
#include "lib/base/text.h"

#define RAID_DRIVERS "3w-9xxx 3w-sas aacraid arcmsr cciss hpsa ipr megaraid_sas smartpqi"

/* The sysfs paths of block devices that are not under /devices/virtual, and yet are no disks. */
static const char *const other_devices[] = {
    "*/block/sr*",   "*/block/fd*",     "*/block/pmem*",   "*/block/mtdblock*",   "*/mmcblk*boot*",
    "*/mmcblk*rpmb", "*/devices/rbd/*", "*/devices/pxd/*", "*/devices/tcm_loop*",
};

/* What a disk's sysfs path holds for each transport. The first match counts. */
static const struct {
    const char *mark;
    const char *transport;
} transports[] = {
    {"/nvme-fabrics/", "nvme-of"}, {"/nvme", "nvme"}, {"/rport-", "fc"},   {"/session", "iscsi"}, {"/usb", "usb"},
    {"/end_device-", "sas"},       {"/ata", "sata"},  {"/target", "scsi"}, {"/virtio", "virtio"}, {"/mmc_host/", "mmc"},
};

/* A disk as first seen, at the cost of a few reads. */
typedef struct Sighting {
    char *name;   /* for dm-multipath, the mapping's */
    char *member; /* the block device that says what it is */
    char *route;  /* the sysfs path through its controller */
    const char *transport;
    int64_t size_bytes;
    int64_t paths;
    StringList twins; /* further devices of its WWN that no mapping holds: paths, or a cheap enclosure's other disks */
    struct udev_device *device; /* of `name` */
} Sighting;
typedef LIST_OF(Sighting *) SightingList;

static const char *find_transport(const char *route) {
    FOR_EACH_IN_ARRAY(row, transports)
        if (strstr(route, row->mark))
            return row->transport;
    return NULL;
}

/* Under native multipath a namespace belongs to a subsystem, whose links lead to the controllers. */
static void follow_nvme_subsystem(int folder, Sighting *sighting) {
    AUTO(close) int subsystem = sysfs_open(folder, "device");
    AUTO(string_list_clear) StringList entries = sysfs_list(subsystem, ".", "nvme");
    sighting->paths = 0;
    FOR_EACH(entry, &entries) {
        AUTO(free) char *controller = sysfs_link(subsystem, *entry);
        if (controller && sighting->paths++ == 0)
            string_take(&sighting->route, TAKE(controller));
    }
}

static char *find_multipath_mapping(int block, int folder) {
    AUTO(string_list_clear) StringList holders = sysfs_list(folder, "holders", "dm-");
    FOR_EACH(holder, &holders) {
        AUTO(free) char *path = xasprintf("%s/dm/uuid", *holder);
        AUTO(free) char *uuid = sysfs_line(block, path);
        if (text_after_prefix(uuid, "mpath-"))
            return xstrdup(*holder);
    }
    return NULL;
}

static bool is_no_disk(const char *route) {
    if (strstr(route, "/devices/virtual/"))
        return !strstr(route, "/devices/virtual/nvme-");
    FOR_EACH_IN_ARRAY(pattern, other_devices)
        if (fnmatch(*pattern, route, 0) == 0)
            return true;
    return false;
}

/* 0 for a disk that is hidden, empty, or given up by the kernel. */
static int64_t read_size(int folder) {
    AUTO(free) char *state = sysfs_line(folder, "device/state");
    if (word_is_among(state, "offline dead") || sysfs_number(folder, "hidden", 0, 1).value)
        return 0;
    return sysfs_number(folder, "size", 0, MAX_PLAUSIBLE_BYTES / 512).value * 512; /* whatever its sectors' size */
}

/* `known` finds a sighting by what all paths to its disk share. */
static void sight(int block, const char *name, Map *known, SightingList *sightings) {
    AUTO(free) char *route = sysfs_link(block, name);
    AUTO(close) int folder = route && !is_no_disk(route) ? sysfs_open(block, name) : -1;
    int64_t size = folder < 0 ? 0 : read_size(folder);
    if (size == 0)
        return;
    AUTO(free) char *mapping = find_multipath_mapping(block, folder);
    /* Paths that multipathd has not gathered are still one disk. Cheap enclosures give all their disks one WWN. */
    AUTO(free) char *wwn = word_is_among(find_transport(route), "fc iscsi sas") ? disk_read_wwn(folder, NULL) : NULL;
    const char *shared = wwn ?: mapping;

    Sighting *sighting = shared ? map_get(known, shared) : NULL;
    if (sighting) {
        sighting->paths++;
        if (!mapping)
            string_list_add(&sighting->twins, name);
    } else {
        sighting = NEW(Sighting);
        *sighting = (Sighting){xstrdup(name), xstrdup(name), TAKE(route), .size_bytes = size, .paths = 1};
        if (strstr(sighting->route, "/nvme-subsystem/"))
            follow_nvme_subsystem(folder, sighting);
        sighting->transport = find_transport(sighting->route);
        *LIST_APPEND(sightings) = sighting;
        if (shared)
            map_put(known, shared, sighting);
    }
    if (mapping)
        string_take(&sighting->name, TAKE(mapping));
}

static const char *refine_transport(int folder, const char *transport, const char *controller_driver) {
    AUTO(free) char *vendor = sysfs_text(folder, "device/vendor");
    if (!word_is_among(transport, "scsi sas"))
        return transport;
    if (streq(vendor, "ATA"))
        return "sata";
    /* Such a controller can also pass disks through: they then have no RAID level, or have a SAS port. */
    AUTO(free) char *level = sysfs_text(folder, "device/raid_level");
    bool volume = level ? !streq(level, "N/A") : streq(transport, "scsi");
    return volume && word_is_among(controller_driver, RAID_DRIVERS) ? "raid" : transport;
}

/* What is known of all disks together. */
typedef struct Overview {
    int block;
    StringList busy;
    Map link_claims;
} Overview;

static void claim_links(Overview *overview, Sighting *sighting) {
    sighting->device = device_from_udev("block", sighting->name);
    disk_claim_links(sighting->device, &overview->link_claims);
    FOR_EACH(name, &sighting->twins) {
        AUTO(udev_device_unref) struct udev_device *twin = device_from_udev("block", *name);
        disk_claim_links(twin, &overview->link_claims);
    }
}

static bool describe(Overview *overview, const Sighting *sighting, Disk *disk) {
    struct udev_device *whole = sighting->device;
    AUTO(udev_device_unref) struct udev_device *member =
        streq(sighting->name, sighting->member) ? udev_device_ref(whole) : device_from_udev("block", sighting->member);
    if (device_is_ignored(member) || device_is_ignored(whole))
        return false;

    AUTO(close) int folder = sysfs_open(overview->block, sighting->member);
    AUTO(pci_function_clear) PciFunction controller = pci_function_on_path(sighting->route);
    OptionalInt rotational = sysfs_number(folder, "queue/rotational", 0, 1);
    string_set(&disk->transport, refine_transport(folder, sighting->transport, controller.driver));
    disk->path = disk_choose_path(sighting->name, whole, &overview->link_claims);
    disk->rotational = (OptionalBool){rotational.known, rotational.value};
    disk->wwn = disk_read_wwn(folder, member);
    disk->sector_bytes = sysfs_number(folder, "queue/logical_block_size", 512, 1 << 20).value;
    disk->pci_address = TAKE(controller.address);
    disk->numa_node = controller.numa_node;
    disk->paths = sighting->paths > 1 ? sighting->paths : 0;
    disk->removable = sysfs_number(folder, "removable", 0, 1).value;
    disk->read_only = sysfs_number(folder, "ro", 0, 1).value;
    disk->in_use = disk_is_in_use(sighting->name, &overview->busy);
    FOR_EACH(twin, &sighting->twins)
        disk->in_use = disk->in_use || disk_is_in_use(*twin, &overview->busy);
    disk->dormant = disk->in_use && !disk_carries_a_mount(sighting->name, &overview->busy);
    FOR_EACH(twin, &sighting->twins)
        disk->dormant = disk->dormant && !disk_carries_a_mount(*twin, &overview->busy);
    disk_read_contents(sighting->name, whole, disk);
    disk_read_labels(folder, member, disk);
    return true;
}

static void add_disks(Overview *overview, const SightingList *sightings, bool remote, Inventory *inventory) {
    FOR_EACH(item, sightings) {
        const Sighting *sighting = *item;
        if (disk_is_remote(sighting->transport) != remote || sighting->paths == 0)
            continue;
        AUTO(disk_clear) Disk disk = {
            .name = inventory_text(sighting->name),
            .size_bytes = sighting->size_bytes,
            .transport = xstrdup(sighting->transport),
        };
        /* LUNs past the limit are only counted. Local disks are all described, for the baseline. */
        if ((remote && inventory->disks.count >= INVENTORY_MAX_DISKS) || describe(overview, sighting, &disk))
            *LIST_APPEND(&inventory->disks) = TAKE(disk);
    }
}

void disks_scan(Inventory *inventory) {
    AUTO(close) int block = sysfs_open(AT_FDCWD, "/sys/block");
    AUTO(string_list_clear) StringList names = sysfs_list(block, ".", "");
    AUTO(map_clear) Map known = {0};
    SightingList sightings = {0};
    FOR_EACH(name, &names)
        sight(block, *name, &known, &sightings);

    Overview overview = {block, disk_use_list_busy()};
    FOR_EACH(sighting, &sightings)
        claim_links(&overview, *sighting);
    add_disks(&overview, &sightings, false, inventory);
    add_disks(&overview, &sightings, true, inventory);
    string_list_clear(&overview.busy);
    map_clear(&overview.link_claims);
    FOR_EACH(sighting, &sightings) {
        udev_device_unref((*sighting)->device);
        string_list_clear(&(*sighting)->twins);
        free((*sighting)->name);
        free((*sighting)->member);
        free((*sighting)->route);
        free(*sighting);
    }
    free(sightings.items);
}
