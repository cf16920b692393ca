#include "agent/inventory/disk_identity.h"

#include "agent/inventory/sysfs.h"
#include "agent/inventory/value.h"
#include "lib/base/text.h"

#define PLAIN_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_.:+@/-"
#define VPD_HEADER_BYTES 4

/* Best first. Names that come from a disk's contents, such as lvm-pv-uuid-*, go when it is wiped. */
static const char *const lasting_paths[] = {
    "/dev/disk/by-id/dm-uuid-mpath-", "/dev/disk/by-id/wwn-",       "/dev/disk/by-id/nvme-eui.",
    "/dev/disk/by-id/nvme-uuid.",     "/dev/disk/by-id/nvme-nvme.", "/dev/disk/by-id/nvme-",
    "/dev/disk/by-id/ata-",           "/dev/disk/by-id/scsi-",      "/dev/disk/by-id/virtio-",
    "/dev/disk/by-id/mmc-",           "/dev/disk/by-id/usb-",       "/dev/disk/by-path/",
};

char *disk_read_wwn(int folder, struct udev_device *device) {
    AUTO(free) char *wwid = sysfs_line(folder, "wwid") ?: sysfs_line(folder, "device/wwid");
    const char *from_udev = text_after_prefix(device_property(device, "ID_WWN_WITH_EXTENSION"), "0x");
    if (!wwid && from_udev)
        wwid = xasprintf("naa.%s", from_udev);
    return text_clean_line(wwid, INVENTORY_MAX_PATH_BYTES);
}

/* The kernel's copy of the SCSI page "unit serial number". */
static char *read_scsi_serial(int folder) {
    AUTO(buffer_clear) Buffer page = {0};
    if (!sysfs_read(folder, "device/vpd_pg80", 1024, &page) || page.size <= VPD_HEADER_BYTES)
        return NULL;
    return inventory_text(page.data + VPD_HEADER_BYTES);
}

static char *read_serial(int folder, struct udev_device *device) {
    AUTO(free) char *serial = sysfs_text(folder, "device/serial") ?: read_scsi_serial(folder);
    /* Asking a virtio disk is a request to the hypervisor, so udev's copy goes first. */
    const char *from_udev = device_property(device, "ID_SERIAL_SHORT");
    if (!serial && !from_udev && sysfs_exists(folder, "serial"))
        serial = xstrdup(device_property(device, "ID_SERIAL")) ?: sysfs_text(folder, "serial");
    return inventory_name(serial ?: from_udev);
}

/* SCSI cuts a SATA disk's model to 16 characters. udev has all of it, with underscores for blanks. */
static char *read_model(int folder, struct udev_device *device) {
    AUTO(free) char *model = sysfs_text(folder, "device/model") ?: sysfs_text(folder, "device/name");
    AUTO(free) char *whole = inventory_text(device_property(device, "ID_MODEL"));
    if (!whole || !streq(device_property(device, "ID_BUS"), "ata"))
        return TAKE(model);
    size_t known = model ? strlen(model) : 0;
    for (size_t i = 0; whole[i]; i++)
        if (whole[i] == '_' && (i >= known || model[i] == ' '))
            whole[i] = ' ';
    return text_after_prefix(whole, model ?: "") ? TAKE(whole) : TAKE(model);
}

void disk_read_labels(int folder, struct udev_device *device, Disk *disk) {
    AUTO(free) char *vendor = sysfs_text(folder, "device/vendor");
    if (!streq(vendor, "ATA") && !text_after_prefix(vendor, "0x"))
        disk->vendor = TAKE(vendor);
    disk->model = read_model(folder, device);
    disk->serial = read_serial(folder, device);
    disk->firmware = sysfs_text(folder, "device/firmware_rev")
                         ?: inventory_text(device_property(device, "ID_REVISION")) ?: sysfs_text(folder, "device/rev");
}

static bool is_plain(const char *path) {
    return strlen(path) <= INVENTORY_MAX_PATH_BYTES && !path[strspn(path, PLAIN_CHARACTERS)];
}

void disk_claim_links(struct udev_device *device, Map *claims) {
    struct udev_list_entry *entry;
    udev_list_entry_foreach(entry, device ? udev_device_get_devlinks_list_entry(device) : NULL)
        map_find_or_add(claims, udev_list_entry_get_name(entry))->count++;
}

char *disk_choose_path(const char *name, struct udev_device *device, Map *claims) {
    struct udev_list_entry *links = device ? udev_device_get_devlinks_list_entry(device) : NULL;
    FOR_EACH_IN_ARRAY(prefix, lasting_paths) {
        /* Of nvme-MODEL_SERIAL and nvme-MODEL_SERIAL_1, the later names the namespace. */
        const char *best = NULL;
        struct udev_list_entry *entry;
        udev_list_entry_foreach(entry, links) {
            const char *link = udev_list_entry_get_name(entry);
            if (text_after_prefix(link, *prefix) && is_plain(link) && map_find_or_add(claims, link)->count <= 1 &&
                (!best || strcmp(link, best) > 0))
                best = link;
        }
        if (best)
            return xstrdup(best);
    }
    AUTO(free) char *path = text_replace(xasprintf("/dev/%s", name), '!', '/'); /* cciss!c0d0 */
    return is_plain(path) ? TAKE(path) : NULL;
}
