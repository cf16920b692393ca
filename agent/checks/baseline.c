#include "agent/checks/baseline.h"

#include "agent/inventory/scan.h"
#include "agent/inventory/value.h"
#include "lib/base/encoding.h"
#include "lib/base/stored.h"
#include "lib/base/text.h"

#define STORED_VERSION 1
#define HASH_DIGITS 32
#define NIC_PREFIX "nic/"
#define INFINIBAND_MAC_LENGTH 59
#define INFINIBAND_GUID_LENGTH 23
#define PASS_THROUGH_DRIVERS "igb_uio pci-stub uio_pci_generic vfio-pci"

/* clang-format off */
static DEFINE_SCHEMA(part_schema, Part,
    FIELD(Part, id, "id"),
    FIELD(Part, description, "description"),
    FIELD(Part, pci_address, "pciAddress"),
    FIELD(Part, spare, "spare"));

DEFINE_SCHEMA(baseline_schema, Baseline,
    FIELD(Baseline, machine, "machine"),
    FIELD_LIST(Baseline, parts, "parts", part_schema));
/* clang-format on */

static void add(PartList *parts, char *id, char *description, const char *pci_address) {
    *LIST_APPEND(parts) = (Part){id, description, xstrdup(pci_address)};
}

/* Sockets, since cores and threads also go when an operator takes CPUs offline. */
static void add_processors(const CpuInfo *cpu, PartList *parts) {
    for (int64_t socket = 0; socket < cpu->sockets; socket++)
        add(parts, xstrdup("cpu"), xasprintf("a processor, %s,", cpu->model ?: "of unknown model"), NULL);
}

/* By slot and size, so that a module can be replaced by its like. */
static void add_module(const MemoryModule *module, PartList *parts) {
    AUTO(free) char *size = text_format_bytes(module->size_bytes);
    const char *locator = module->locator ?: "a memory module";
    add(parts, xasprintf("memory/%s/%lld", locator, (long long)module->size_bytes), xasprintf("%s, %s,", locator, size),
        NULL);
}

/* Not by name, which can change at boot, nor by what only udev knows, which comes a moment after the disk. */
static void add_disk(const Disk *disk, PartList *parts) {
    if (disk->removable || disk_is_remote(disk->transport) || streq(disk->transport, "usb"))
        return;
    AUTO(free) char *size = text_format_bytes(disk->size_bytes);
    const char *identity = disk->serial ?: disk->wwn;
    add(parts, xasprintf("disk/%s", identity ?: "unnamed"),
        xasprintf("disk %s, %s%s%s,", disk->name, size, identity ? ", " : "", identity ?: ""), disk->pci_address);
    parts->items[parts->count - 1].spare =
        (OptionalBool){disk->in_use || disk->contents, identity && !disk->in_use && streq(disk->contents, DISK_BLANK)};
}

static void add_nic(const Nic *nic, PartList *parts) {
    if (!nic->mac)
        return;
    /* Only the end of an InfiniBand address is the port's own. */
    size_t length = strlen(nic->mac);
    const char *mac = nic->mac + (length == INFINIBAND_MAC_LENGTH ? length - INFINIBAND_GUID_LENGTH : 0);
    add(parts, xasprintf(NIC_PREFIX "%s", mac), xasprintf("NIC %s, %s,", nic->name, mac), nic->pci_address);
}

/* Not by address, which can change when another card is added. */
static void add_gpu(const Gpu *gpu, PartList *parts) {
    add(parts, xasprintf("gpu/%s:%s", gpu->vendor_id ?: "", gpu->device_id ?: ""),
        xasprintf("%s %s, at %s,", streq(gpu->type, "gpu") ? "GPU" : "accelerator", gpu->model ?: "of unknown model",
                  gpu->pci_address),
        NULL);
}

static int compare_parts(const void *a, const void *b) {
    const Part *first = a, *second = b;
    return strcmp(first->id, second->id) ?: strcmp(first->description, second->description);
}

Baseline baseline_from_inventory(const Inventory *inventory) {
    Baseline baseline = {xstrdup(inventory->system.serial ?: inventory->system.uuid)};
    add_processors(&inventory->cpu, &baseline.parts);
    FOR_EACH(module, &inventory->memory.modules)
        add_module(module, &baseline.parts);
    FOR_EACH(disk, &inventory->disks)
        add_disk(disk, &baseline.parts);
    FOR_EACH(nic, &inventory->nics)
        add_nic(nic, &baseline.parts);
    FOR_EACH(gpu, &inventory->gpus)
        add_gpu(gpu, &baseline.parts);
    LIST_SORT(&baseline.parts, compare_parts);
    return baseline;
}

void baseline_note_assigned_disks(Baseline *baseline, const Assignment *assignment) {
    if (!assignment)
        return;
    FOR_EACH(disk, &assignment->disks) {
        const char *identity = disk->serial ?: disk->wwn; /* without one, it may be any of them */
        FOR_EACH(part, &baseline->parts)
            if (!identity || streq(text_after_prefix(part->id, "disk/"), identity))
                part->spare.value = false;
    }
}

char *baseline_hash(const Baseline *baseline) {
    AUTO(buffer_clear) Buffer ids = {0};
    FOR_EACH(part, &baseline->parts)
        buffer_printf(&ids, "%s\n", part->id);
    AUTO(free) char *hash = sha256_hex(buffer_text(&ids), ids.size);
    return xstrndup(hash, HASH_DIGITS);
}

/* A NIC that both have outweighs a new serial number or UUID, which a repair or a BIOS update can bring. */
bool baseline_is_foreign(const Baseline *stored, const Baseline *present) {
    bool had_nics = false, has_nics = false;
    FOR_EACH(part, &present->parts)
        has_nics = has_nics || text_after_prefix(part->id, NIC_PREFIX);
    FOR_EACH(part, &stored->parts) {
        if (!text_after_prefix(part->id, NIC_PREFIX))
            continue;
        had_nics = true;
        FOR_EACH(other, &present->parts)
            if (streq(other->id, part->id))
                return false;
    }
    if (stored->machine && present->machine)
        return !streq(stored->machine, present->machine);
    return had_nics && has_nics;
}

/* A device that was handed to a VM, to DPDK or to a pod leaves the inventory, but its PCI function stays. */
static bool is_lent_out(const Part *part, const Inventory *inventory) {
    const char *driver = NULL;
    FOR_EACH(function, &inventory->pci)
        if (streq(function->address, part->pci_address))
            driver = function->driver;
    if (word_is_among(driver, PASS_THROUGH_DRIVERS))
        return true;
    FOR_EACH(nic, &inventory->nics)
        if (streq(nic->pci_address, part->pci_address))
            return false;
    return driver && text_after_prefix(part->id, NIC_PREFIX);
}

/* The parts from `*next` on that have that ID. */
static PartList take_run(const PartList *parts, size_t *next, const char *id) {
    size_t first = *next;
    while (*next < parts->count && streq(parts->items[*next].id, id))
        (*next)++;
    return *next > first ? (PartList){&parts->items[first], *next - first} : (PartList){0};
}

bool baseline_update_spares(Baseline *stored, const Baseline *present) {
    bool changed = false;
    size_t next = 0;
    FOR_EACH(part, &stored->parts) {
        while (next < present->parts.count && strcmp(present->parts.items[next].id, part->id) < 0)
            next++;
        PartList same = take_run(&present->parts, &(size_t){next}, part->id);
        /* The namespaces of one drive share its serial number. */
        bool known = false, spare = true;
        FOR_EACH(now, &same) {
            known |= now->spare.known;
            spare &= now->spare.value;
        }
        if (known && spare != part->spare.value) {
            part->spare = (OptionalBool){true, spare};
            changed = true;
        }
    }
    return changed;
}

/* Of parts that share an ID, those to name are the ones with no equal description on the other side. */
static void add_surplus(PartList more, PartList fewer, const Inventory *lender, StringList *descriptions,
                        StringList *spares) {
    size_t surplus = more.count > fewer.count ? more.count - fewer.count : 0;
    for (size_t i = 0, j = 0; surplus > 0 && i < more.count; i++) {
        while (j < fewer.count && compare_parts(&fewer.items[j], &more.items[i]) < 0)
            j++;
        if (j < fewer.count && compare_parts(&fewer.items[j], &more.items[i]) == 0) {
            j++;
            continue;
        }
        surplus--;
        if (!lender || !is_lent_out(&more.items[i], lender))
            string_list_add(more.items[i].spare.value ? spares : descriptions, more.items[i].description);
    }
}

Drift baseline_compare(const Baseline *stored, const Baseline *present, const Inventory *inventory) {
    Drift drift = {0};
    const PartList *was = &stored->parts, *is = &present->parts;
    for (size_t i = 0, j = 0; i < was->count || j < is->count;) {
        bool stored_first = j == is->count || (i < was->count && strcmp(was->items[i].id, is->items[j].id) < 0);
        const char *id = stored_first ? was->items[i].id : is->items[j].id;
        PartList before = take_run(was, &i, id);
        PartList now = take_run(is, &j, id);
        add_surplus(before, now, inventory, &drift.missing, &drift.missing_spares);
        add_surplus(now, before, NULL, &drift.added, &drift.added);
    }
    return drift;
}

void drift_clear(Drift *drift) {
    string_list_clear(&drift->missing);
    string_list_clear(&drift->missing_spares);
    string_list_clear(&drift->added);
}

int baseline_read(const char *state_dir, Baseline *ret, Error *error) {
    AUTO(free) char *path = xasprintf("%s/" BASELINE_FILE, state_dir);
    AUTO(baseline_clear) Baseline baseline = {0};
    int r = stored_read(path, STORED_VERSION, &baseline_schema, &baseline, error);
    if (r < 0)
        return r;
    FOR_EACH(part, &baseline.parts)
        if (!part->id || !part->description)
            return error_set(error, EINVAL, "%s: a part lacks its id or description", path);
    LIST_SORT(&baseline.parts, compare_parts);
    *ret = TAKE(baseline);
    return 0;
}

int baseline_write(const char *state_dir, const Baseline *baseline, Error *error) {
    AUTO(free) char *path = xasprintf("%s/" BASELINE_FILE, state_dir);
    return stored_write(path, STORED_VERSION, &baseline_schema, baseline, error);
}
