#include "controller/provider/disks.h"

#include <fnmatch.h>

#include "controller/provider/matching.h"
#include "lib/api/inventory.h"
#include "lib/base/buffer.h"
#include "lib/base/text.h"

typedef struct DiskSearch {
    const Demand *demand;
    LIST_OF(DigestDisk) offers; /* they borrow their text */
} DiskSearch;

/* NULL for a disk that cannot be told to be another host's too. Borrowed. A SAS enclosure or a hypervisor can share one
 * that looks local; but there, serial numbers and all WWNs except registered ones are often the same by accident. */
static const char *lun_identity(const DigestDisk *disk) {
    if (disk_is_remote(disk->transport))
        return disk->wwn ?: disk->serial;
    bool has_one_port =
        streq(disk->transport, "sata") || streq(disk->transport, "nvme") || streq(disk->transport, "usb");
    return !has_one_port && text_after_prefix(disk->wwn, "naa.") ? disk->wwn : NULL;
}

void disks_count_lun_hosts(Map *lun_hosts, const Report *before, const Report *after) {
    if (after)
        FOR_EACH(disk, &after->inventory.disks)
            if (lun_identity(disk))
                map_find_or_add(lun_hosts, lun_identity(disk))->count++;
    if (before)
        FOR_EACH(disk, &before->inventory.disks)
            if (lun_identity(disk) && --map_find_or_add(lun_hosts, lun_identity(disk))->count == 0)
                map_remove(lun_hosts, lun_identity(disk));
}

static bool is_shared(const Demand *demand, const DigestDisk *disk) {
    return demand->lun_hosts && lun_identity(disk) && map_find_or_add(demand->lun_hosts, lun_identity(disk))->count > 1;
}

static bool matches(const char *pattern, const char *text) {
    return !pattern || (text && fnmatch(pattern, text, 0) == 0);
}

static bool is_as_described(const DiskIntent *intent, const DigestDisk *disk) {
    return disk->size_bytes >= quantity_bytes(intent->min_size) &&
           (!intent->max_size || disk->size_bytes <= quantity_bytes(intent->max_size)) &&
           (!intent->rotational.known ||
            (disk->rotational.known && disk->rotational.value == intent->rotational.value)) &&
           (intent->transports.count == 0 ||
            (disk->transport && string_list_contains(&intent->transports, disk->transport))) &&
           matches(intent->model, disk->model) && matches(intent->serial, disk->serial) &&
           matches(intent->wwn, disk->wwn);
}

static bool is_literal(const char *pattern) {
    return pattern && !strpbrk(pattern, "*?[");
}

/* What keeps a disk that is as described from being taken, or NULL. Static text. */
static const char *find_objection(const Demand *demand, const DiskIntent *intent, const DigestDisk *disk) {
    bool is_named = is_literal(intent->serial) || is_literal(intent->wwn), is_usb = streq(disk->transport, "usb");
    if (intent->transports.count == 0 && (is_usb || disk_is_remote(disk->transport)))
        return "a USB or SAN disk needs its transport listed";
    if (disk->removable && !is_usb && !is_named)
        return "a removable disk needs its exact serial or wwn";
    if (disk->read_only && !(is_named && intent->contents == CONTENTS_ANY))
        return "a read-only disk needs its exact serial or wwn, and contents: Any";
    if (is_shared(demand, disk) && !(is_named && demand->spec->host_name))
        return "a volume that several hosts see needs hostName, and its exact serial or wwn";
    if (intent->contents == CONTENTS_ANY || streq(disk->contents, DISK_BLANK))
        return NULL;
    return disk->contents ? "a disk that holds data must be wiped first, or needs contents: Any"
                          : "a disk whose contents are not reported needs udev and a newer agent, or contents: Any";
}

static bool disk_suits(size_t request, size_t offer, const void *context) {
    const DiskSearch *search = context;
    const DiskIntent *intent = &search->demand->spec->disks.items[request];
    const DigestDisk *disk = &search->offers.items[offer];
    return is_as_described(intent, disk) && !find_objection(search->demand, intent, disk);
}

static void describe_size(Buffer *text, const char *bound, const json_t *quantity) {
    AUTO(free) char *size = text_format_bytes(quantity_bytes(quantity));
    if (quantity)
        buffer_printf(text, ", of %s %s", bound, size);
}

static void describe_value(Buffer *text, const char *key, const char *value) {
    if (!text_is_empty(value))
        buffer_printf(text, ", with %s %s", key, value);
}

static char *describe_missing_disk(const DiskSearch *search, const DiskIntent *intent) {
    AUTO(free) char *name = demand_disk_name(search->demand, intent);
    AUTO(free) char *transports = string_list_join(&intent->transports, " or ");
    Buffer text = {0};
    buffer_printf(&text, "no unused disk for %s", name);
    describe_size(&text, "at least", intent->min_size);
    describe_size(&text, "at most", intent->max_size);
    if (intent->rotational.known)
        buffer_append_text(&text, intent->rotational.value ? ", rotational" : ", not rotational");
    describe_value(&text, "transport", transports);
    describe_value(&text, "model", intent->model);
    describe_value(&text, "serial", intent->serial);
    describe_value(&text, "wwn", intent->wwn);

    AUTO(string_list_clear) StringList objections = {0};
    FOR_EACH(disk, &search->offers) {
        const char *objection = is_as_described(intent, disk) ? find_objection(search->demand, intent, disk) : NULL;
        if (objection && !string_list_contains(&objections, objection))
            string_list_add(&objections, objection);
    }
    AUTO(free) char *joined = string_list_join(&objections, ", and ");
    if (objections.count > 0)
        buffer_printf(&text, ": %s", joined);
    return buffer_take(&text);
}

/* Even with contents: Any, data is the last thing to be given up. */
static int compare_disks(const void *a, const void *b) {
    const DigestDisk *first = a, *second = b;
    int by_contents = streq(second->contents, DISK_BLANK) - streq(first->contents, DISK_BLANK);
    int by_size = (first->size_bytes > second->size_bytes) - (first->size_bytes < second->size_bytes);
    return by_contents ?: by_size ?: strcmp(first->path, second->path);
}

char *disks_resolve(const Demand *demand, const Report *report, Assignment *assignment) {
    size_t wanted = demand->spec->disks.count;
    if (wanted == 0)
        return NULL;
    DiskSearch search = {demand};
    FOR_EACH(disk, &report->inventory.disks)
        if (!disk->in_use && disk->path && disk->size_bytes > 0)
            *LIST_APPEND(&search.offers) = *disk;
    LIST_SORT(&search.offers, compare_disks);
    AUTO(free) DigestDisk *offers = search.offers.items;

    AUTO(free) size_t *chosen = NULL;
    size_t met = matching_solve(&(Matching){wanted, search.offers.count, disk_suits, &search}, &chosen);
    if (met < wanted || !offers)
        return describe_missing_disk(&search, &demand->spec->disks.items[met]);

    for (size_t request = 0; request < wanted; request++) {
        const DigestDisk *disk = &offers[chosen[request]];
        *LIST_APPEND(&assignment->disks) = (ResolvedDisk){
            .name = demand_disk_name(demand, &demand->spec->disks.items[request]),
            .path = xstrdup(disk->path),
            .size_bytes = disk->size_bytes,
            .serial = xstrdup(disk->serial),
            .wwn = xstrdup(disk->wwn),
            .contents = xstrdup(disk->contents),
        };
    }
    return NULL;
}
