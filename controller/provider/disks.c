#include "controller/provider/disks.h"

#include <fnmatch.h>

#include "controller/provider/matching.h"
#include "lib/api/inventory.h"
#include "lib/base/buffer.h"
#include "lib/base/text.h"

#define PLAIN_WORD "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_.:"

typedef struct Offer {
    const DigestDisk *disk;
    const KeptDisk *kept; /* may be NULL */
} Offer;

typedef struct DiskSearch {
    const Demand *demand;
    const Host *host;
    LIST_OF(Offer) offers;
    LIST_OF(const DigestDisk *) inherited; /* by request: the disk that the group has kept under its name, or NULL */
} DiskSearch;

static void disk_search_clear(DiskSearch *search) {
    free(search->offers.items);
    free(search->inherited.items);
}
DEFINE_AUTO_CLEAR(DiskSearch, disk_search_clear)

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

/* What keeps a disk that is as described from being taken, whatever is on it; or NULL. Static text, as are the next. */
static const char *object_to_kind(const Demand *demand, const DiskIntent *intent, const DigestDisk *disk) {
    bool is_named = is_literal(intent->serial) || is_literal(intent->wwn), is_usb = streq(disk->transport, "usb");
    if (intent->transports.count == 0 && (is_usb || disk_is_remote(disk->transport)))
        return "a USB or SAN disk needs its transport listed";
    if (disk->removable && !is_usb && !is_named)
        return "a removable disk needs its exact serial or wwn";
    if (disk->read_only && !(is_named && intent->contents == CONTENTS_ANY))
        return "a read-only disk needs its exact serial or wwn, and contents: Any";
    if (is_shared(demand, disk) && !(is_named && demand->spec->host_name))
        return "a volume that several hosts see needs hostName, and its exact serial or wwn";
    return NULL;
}

static const char *object_to_contents(const DiskIntent *intent, const Offer *offer) {
    const DigestDisk *disk = offer->disk;
    if (offer->kept)
        return "a disk that is kept for another group, or under another name, must be handed over or wiped";
    if (disk->in_use)
        return "a disk that belongs to LVM, RAID, ZFS, Ceph or the like must be wiped first";
    if (intent->contents == CONTENTS_ANY || streq(disk->contents, DISK_BLANK))
        return NULL;
    return disk->contents ? "a disk that holds data must be wiped first, or needs contents: Any"
                          : "a disk whose contents are not reported needs udev and a newer agent, or contents: Any";
}

static bool is_free_of_mounts(const DigestDisk *disk) {
    return !disk->in_use || disk->dormant;
}

static bool disk_suits(size_t request, size_t position, const void *context) {
    const DiskSearch *search = context;
    const DiskIntent *intent = &search->demand->spec->disks.items[request];
    const Offer *offer = &search->offers.items[position];
    const DigestDisk *inherited = search->inherited.items[request];
    return (inherited ? inherited == offer->disk : !object_to_contents(intent, offer)) &&
           is_as_described(intent, offer->disk) && !object_to_kind(search->demand, intent, offer->disk);
}

static bool is_plain_word(const char *text) {
    return !text_is_empty(text) && text[0] != '-' && text[strspn(text, PLAIN_WORD)] == '\0';
}

/* A serial number is the host's own text, and the command will be pasted into a shell. */
static char *describe_data(const Host *host, const DigestDisk *disk, const KeptDisk *kept) {
    const char *word = is_plain_word(disk->serial) ? disk->serial : is_plain_word(disk->wwn) ? disk->wwn : "SERIAL";
    AUTO(free) char *owner = kept ? xasprintf(" as the disk \"%s\" of %s", kept->name, kept->group) : NULL;
    return xasprintf("%s holds %s%s; to destroy that, run: ferrulectl wipe -n %s %s %s", disk->path ?: "a disk",
                     disk->contents ?: "data", owner ?: "", host->meta.namespace, host->meta.name, word);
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

static bool is_inherited(const DiskSearch *search, const DigestDisk *disk) {
    FOR_EACH(inherited, &search->inherited)
        if (*inherited == disk)
            return true;
    return false;
}

/* Another disk under that name would look as if the data were lost. */
static char *describe_unusable_inheritance(const DiskSearch *search, const DiskIntent *intent, const DigestDisk *disk,
                                           char **ret_example) {
    AUTO(free) char *name = demand_disk_name(search->demand, intent);
    if (!is_free_of_mounts(disk))
        return xasprintf("the disk that is kept as %s is mounted or is swap, or the agent is too old to tell", name);
    *ret_example = describe_data(search->host, disk, NULL);
    return xasprintf("the disk that is kept as %s no longer fits the template: change that back to keep the data",
                     name);
}

static char *describe_missing_disk(const DiskSearch *search, const DiskIntent *intent, char **ret_example) {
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
    FOR_EACH(offer, &search->offers) {
        if (!is_as_described(intent, offer->disk) || is_inherited(search, offer->disk))
            continue;
        const char *to_kind = object_to_kind(search->demand, intent, offer->disk);
        const char *objection = to_kind ?: object_to_contents(intent, offer);
        if (objection && !string_list_contains(&objections, objection))
            string_list_add(&objections, objection);
        if (objection && !to_kind && offer->disk->contents && !*ret_example)
            *ret_example = describe_data(search->host, offer->disk, offer->kept);
    }
    AUTO(free) char *joined = string_list_join(&objections, ", and ");
    if (objections.count > 0)
        buffer_printf(&text, ": %s", joined);
    return buffer_take(&text);
}

/* Even with contents: Any, data is the last thing to be given up. */
static int compare_offers(const void *a, const void *b) {
    const DigestDisk *first = ((const Offer *)a)->disk, *second = ((const Offer *)b)->disk;
    int by_contents = streq(second->contents, DISK_BLANK) - streq(first->contents, DISK_BLANK);
    int by_size = (first->size_bytes > second->size_bytes) - (first->size_bytes < second->size_bytes);
    return by_contents ?: by_size ?: strcmp(first->path, second->path);
}

static Offer make_offer(const Host *host, const DigestDisk *disk) {
    FOR_EACH(kept, &host->spec.kept_disks)
        if (kept_disk_may_be(kept, disk))
            return (Offer){disk, kept};
    return (Offer){disk};
}

/* NULL also if the disk has left the host, so that a blank one can replace it. */
static const DigestDisk *find_inheritance(const DiskSearch *search, const DiskIntent *intent, const Report *report) {
    FOR_EACH(kept, &search->host->spec.kept_disks) {
        AUTO(free) char *name = demand_disk_name(search->demand, intent);
        if (streq(kept->group, search->demand->group) && streq(kept->name, name))
            return kept_disk_find(kept, &report->inventory);
    }
    return NULL;
}

char *disks_resolve(const Demand *demand, const Host *host, const Report *report, Assignment *assignment,
                    char **ret_example) {
    size_t wanted = demand->spec->disks.count;
    if (wanted == 0)
        return NULL;
    AUTO(disk_search_clear) DiskSearch search = {demand, host};
    FOR_EACH(intent, &demand->spec->disks)
        *LIST_APPEND(&search.inherited) = find_inheritance(&search, intent, report);
    FOR_EACH(disk, &report->inventory.disks)
        if (is_free_of_mounts(disk) && disk->path && disk->size_bytes > 0)
            *LIST_APPEND(&search.offers) = make_offer(host, disk);
    LIST_SORT(&search.offers, compare_offers);

    AUTO(free) size_t *chosen = NULL;
    size_t met = matching_solve(&(Matching){wanted, search.offers.count, disk_suits, &search}, &chosen);
    if (met < wanted) {
        const DiskIntent *intent = &demand->spec->disks.items[met];
        const DigestDisk *inherited = search.inherited.items[met];
        return inherited ? describe_unusable_inheritance(&search, intent, inherited, ret_example)
                         : describe_missing_disk(&search, intent, ret_example);
    }
    for (size_t request = 0; request < wanted && search.offers.items; request++) {
        const DiskIntent *intent = &demand->spec->disks.items[request];
        const DigestDisk *disk = search.offers.items[chosen[request]].disk;
        *LIST_APPEND(&assignment->disks) = (ResolvedDisk){
            .name = demand_disk_name(demand, intent),
            .path = xstrdup(disk->path),
            .size_bytes = disk->size_bytes,
            .serial = xstrdup(disk->serial),
            .wwn = xstrdup(disk->wwn),
            .contents = xstrdup(disk->contents),
            .on_release = intent->on_release,
            .kept = search.inherited.items[request] != NULL,
        };
    }
    return NULL;
}
