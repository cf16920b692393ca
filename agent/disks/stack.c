#include "agent/disks/stack.h"

#include "agent/disks/block.h"
#include "agent/disks/users.h"
#include "agent/inventory/sysfs.h"
#include "agent/inventory/udev.h"
#include "lib/base/text.h"

static void add_holders(const char *name, StringList *devices) {
    AUTO(string_list_clear) StringList holders = block_relatives(name, "holders");
    FOR_EACH(holder, &holders) {
        if (string_list_contains(devices, *holder))
            continue;
        string_list_add(devices, *holder);
        block_add_partitions(*holder, devices);
    }
}

static int check_holder(const char *name, const StringList *devices, Error *error) {
    AUTO(free) char *known_as = block_common_name(name);
    if (!text_after_prefix(name, "dm-") && !text_after_prefix(name, "md"))
        return error_set(error, EBUSY, "%s is in the way, and is not a mapping or md array: stop it", known_as);
    AUTO(string_list_clear) StringList below = block_relatives(name, "slaves");
    FOR_EACH(lower, &below)
        if (!string_list_contains(devices, *lower))
            return error_set(error, EBUSY, "%s also lies on %s, which is not being wiped", known_as, *lower);
    return 0;
}

/* A holder's own claim hides any other, as does that of a partition's holder. */
static int check_unclaimed(const char *name, Error *error) {
    AUTO(string_list_clear) StringList parts = {0};
    string_list_add(&parts, name);
    block_add_partitions(name, &parts);
    FOR_EACH(part, &parts) {
        AUTO(string_list_clear) StringList holders = block_relatives(*part, "holders");
        if (holders.count > 0)
            return 0;
    }
    AUTO(free) char *node = block_node(name), *known_as = block_common_name(name);
    AUTO(close) int fd = open(node, O_RDONLY | O_EXCL | O_NONBLOCK | O_CLOEXEC);
    return fd < 0 && errno == EBUSY ? error_set(error, EBUSY, "the kernel or a program has claimed %s", known_as) : 0;
}

int stack_survey(StringList *devices, Error *error) {
    size_t first_holder = devices->count;
    for (size_t i = 0; i < devices->count; i++)
        add_holders(devices->items[i], devices);
    int r = block_check_unused(devices, error);
    for (size_t i = first_holder; i < devices->count; i++)
        r = r ?: check_holder(devices->items[i], devices, error);
    FOR_EACH(name, devices)
        r = r ?: check_unclaimed(*name, error);
    return r;
}

/* No device need show it: the system's volume group may have been given a disk that it has no volume on yet. */
int stack_check_volume_groups(const StringList *devices, const StringList *uuids, Error *error) {
    AUTO(string_list_clear) StringList names = sysfs_list(AT_FDCWD, "/sys/class/block", "");
    FOR_EACH(name, &names) {
        AUTO(udev_device_unref) struct udev_device *device = device_from_udev("block", *name);
        const char *uuid = device_property(device, "ID_FS_UUID");
        if (uuid && string_list_contains(uuids, uuid) && !string_list_contains(devices, *name))
            return error_set(error, EBUSY, "its volume group also has %s, which is not being wiped", *name);
    }
    return 0;
}

/* The kernel refuses both commands for a device that someone has opened meanwhile. */
static int remove_holder(const Run *run, const char *name, Error *error) {
    AUTO(free) char *mapping = block_attribute(name, "dm/name"), *node = block_node(name);
    run_log(run, "taking %s away", mapping ?: name);
    /* udev does not confirm anything while a disk is locked. */
    int r = run_program_checked(run,
                                mapping ? ARGV("dmsetup", "remove", "--retry", "--noudevsync", "--", mapping)
                                        : ARGV("mdadm", "--stop", node),
                                NULL, error);
    return r < 0 ? error_wrap(error, r, "cannot take %s away", mapping ?: name) : 0;
}

int stack_dismantle(const Run *run, const char *name, Error *error) {
    AUTO(string_list_clear) StringList partitions = {0}, holders = block_relatives(name, "holders");
    block_add_partitions(name, &partitions);
    int r = 0;
    FOR_EACH(partition, &partitions)
        r = r ?: stack_dismantle(run, *partition, error);
    FOR_EACH(holder, &holders)
        if (block_number(*holder)) /* it may have gone with an earlier one that it also lay on */
            r = r ?: stack_dismantle(run, *holder, error) ?: remove_holder(run, *holder, error);
    return r;
}
