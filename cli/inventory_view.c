#include "cli/inventory_view.h"

#include <stdio.h>

#include "cli/common/output.h"
#include "lib/base/buffer.h"
#include "lib/base/text.h"

#define LABEL_WIDTH 12
#define MAX_GROUPS_SHOWN 8
#define MAX_NAMES_SHOWN 4
#define MAX_CPU_LIST_SHOWN 40

/* Parts with one description. */
typedef struct PartGroup {
    char *description;
    size_t count;
    StringList names;
} PartGroup;
typedef LIST_OF(PartGroup) PartGroupList;

/* Appends a piece, after `separator` unless it is the first. NULL is no piece. */
static void add(Buffer *line, const char *separator, const char *piece) {
    if (piece)
        buffer_printf(line, "%s%s", line->size > 0 ? separator : "", piece);
}

static void add_labelled(Buffer *line, const char *label, const char *value) {
    if (value)
        buffer_printf(line, "%s%s %s", line->size > 0 ? ", " : "", label, value);
}

static void add_bytes(Buffer *line, const char *separator, int64_t bytes) {
    AUTO(free) char *size = bytes > 0 ? text_format_bytes(bytes) : NULL;
    add(line, separator, size);
}

static void add_count(Buffer *line, int64_t count, const char *noun) {
    if (count > 0)
        buffer_printf(line, "%s%lld %s%s", line->size > 0 ? ", " : "", (long long)count, noun, count == 1 ? "" : "s");
}

/* Prints the line, if there is anything in it, and empties it. */
static void flush(const char *label, Buffer *line) {
    if (line->size > 0) {
        print_text(COLOUR_BOLD, "%-*s ", LABEL_WIDTH, label);
        print_line(COLOUR_NONE, "%s", line->data);
    }
    buffer_clear(line);
}

/* Empties `description`. */
static void fold(PartGroupList *groups, Buffer *description, const char *name) {
    PartGroup *group = NULL;
    FOR_EACH(known, groups)
        if (streq(known->description, buffer_text(description)))
            group = known;
    if (!group) {
        group = LIST_APPEND(groups);
        group->description = xstrdup(buffer_text(description));
    }
    group->count++;
    if (name)
        string_list_add(&group->names, name);
    buffer_clear(description);
}

static void add_names(Buffer *line, const StringList *names) {
    AUTO(free) char *all = string_list_join(names, ", ");
    if (names->count > MAX_NAMES_SHOWN)
        buffer_printf(line, " (%s, %s, ... %s)", names->items[0], names->items[1], names->items[names->count - 1]);
    else if (names->count > 0)
        buffer_printf(line, " (%s)", all);
}

/* Prints a line for each group, and empties the list. */
static void flush_groups(const char *label, PartGroupList *groups) {
    AUTO(buffer_clear) Buffer line = {0};
    size_t hidden = 0;
    FOR_EACH(group, groups) {
        if (group - groups->items < MAX_GROUPS_SHOWN) {
            if (group->count > 1)
                buffer_printf(&line, "%zu x ", group->count);
            buffer_append_text(&line, group->description);
            add_names(&line, &group->names);
            flush(group == groups->items ? label : "", &line);
        } else {
            hidden += group->count;
        }
        free(group->description);
        string_list_clear(&group->names);
    }
    if (hidden > 0)
        print_line(COLOUR_NONE, "%-*s and %zu more, which --json lists", LABEL_WIDTH, "", hidden);
    free(TAKE(*groups).items);
}

static void print_system(const Inventory *inventory) {
    const SystemInfo *system = &inventory->system;
    AUTO(buffer_clear) Buffer line = {0};
    add(&line, " ", system->vendor ?: system->board_vendor);
    add(&line, " ", system->product ?: system->board_product);
    add_labelled(&line, "serial", system->serial);
    add_labelled(&line, "virtual, on",
                 streq(system->virtualization, "other") ? "a hypervisor" : system->virtualization);
    flush("System", &line);

    const OsInfo *os = &inventory->os;
    add(&line, ", ", os->hostname);
    add(&line, ", ", os->name);
    add_labelled(&line, "Linux", os->kernel);
    add(&line, ", ", os->kubelet);
    add(&line, " ", os->kubelet_version);
    add(&line, ", ", os->runtime);
    add(&line, " ", os->runtime_version);
    flush("OS", &line);
}

static void print_firmware(const Inventory *inventory) {
    const FirmwareInfo *firmware = &inventory->firmware;
    AUTO(buffer_clear) Buffer line = {0};
    add_labelled(&line, "BIOS", firmware->version);
    add(&line, " of ", firmware->date);
    add(&line, ", ", streq(firmware->boot_mode, "BIOS") ? "legacy boot" : firmware->boot_mode);
    add_labelled(&line, "Secure Boot",
                 !firmware->secure_boot.known  ? NULL
                 : firmware->secure_boot.value ? "on"
                                               : "off");
    add_labelled(&line, "TPM", inventory->tpm_version);
    const char *label = line.size > 0 ? "" : "Firmware";
    flush("Firmware", &line);

    PartGroupList groups = {0};
    FOR_EACH(component, &firmware->components) {
        add(&line, "", component->name);
        add(&line, ": ", component->version);
        add_labelled(&line, "can be updated to", component->available_version);
        fold(&groups, &line, NULL);
    }
    flush_groups(label, &groups);

    add(&line, ", ", inventory->bmc.vendor);
    add(&line, ", ", inventory->bmc.address);
    add_labelled(&line, "firmware", inventory->bmc.firmware);
    add_labelled(&line, "reached by", inventory->bmc.interface);
    flush("BMC", &line);
}

static void print_cpu(const CpuInfo *cpu) {
    AUTO(buffer_clear) Buffer line = {0};
    if (cpu->sockets > 1)
        buffer_printf(&line, "%lld x", (long long)cpu->sockets);
    add(&line, " ", cpu->model);
    add_count(&line, cpu->cores, "core");
    add_count(&line, cpu->threads, "thread");
    add(&line, ", ", cpu->architecture);
    flush("CPU", &line);
}

static void print_memory(const MemoryInfo *memory) {
    AUTO(buffer_clear) Buffer line = {0};
    const struct {
        int64_t bytes;
        const char *label;
    } sizes[] = {{memory->installed_bytes, "installed"},
                 {memory->total_bytes, "usable"},
                 {memory->persistent_bytes, "persistent"}};
    FOR_EACH_IN_ARRAY(size, sizes) {
        add_bytes(&line, ", ", size->bytes);
        add(&line, " ", size->bytes > 0 ? size->label : NULL);
    }
    if (memory->slots > 0)
        buffer_printf(&line, "%s%zu of %lld slots filled", line.size > 0 ? ", " : "", memory->modules.count,
                      (long long)memory->slots);
    add_count(&line, memory->errors.correctable.value, "corrected error");
    add_count(&line, memory->errors.uncorrectable.value, "uncorrected error");
    flush("Memory", &line);

    PartGroupList groups = {0};
    FOR_EACH(module, &memory->modules) {
        add_bytes(&line, "", module->size_bytes);
        add(&line, " ", module->type);
        if (module->speed_mts > 0)
            buffer_printf(&line, " at %lld MT/s", (long long)module->speed_mts);
        fold(&groups, &line, NULL);
    }
    flush_groups("", &groups);
    FOR_EACH(pages, &memory->huge_pages) {
        buffer_printf(&line, "%lld huge pages", (long long)pages->count);
        add_bytes(&line, " of ", pages->size_bytes);
        flush("", &line);
    }
}

static void print_addresses(const HostAddressList *addresses) {
    PartGroupList groups = {0};
    FOR_EACH(address, addresses) {
        Buffer line = {0};
        buffer_printf(&line, "%s/%lld", address->address ?: "", (long long)address->prefix_length);
        fold(&groups, &line, address->interface);
    }
    flush_groups("Addresses", &groups);
}

/* The document has these in lower case. */
static const char *spell(const char *name) {
    static const char *const spellings[] = {"FC",   "InfiniBand", "iSCSI", "MMC",  "NVMe", "NVMe-oF",
                                            "RAID", "SAS",        "SATA",  "SCSI", "USB"};
    FOR_EACH_IN_ARRAY(spelling, spellings)
        if (name && strcasecmp(name, *spelling) == 0)
            return *spelling;
    return name;
}

static void describe_disk(const Disk *disk, Buffer *line) {
    add_bytes(line, "", disk->size_bytes);
    add(line, " ", spell(disk->transport));
    /* Volumes and virtual disks claim to rotate whatever they are made of. */
    if (disk->rotational.known && (streq(disk->transport, "sata") || streq(disk->transport, "sas")))
        add(line, " ", disk->rotational.value ? "HDD" : "SSD");
    add(line, ", ", disk->model);
    add_count(line, disk->paths, "path");
    add(line, ", ", disk->in_use ? "in use" : disk->contents);
    add(line, ", ", disk->read_only ? "read-only" : NULL);
}

static void describe_nic(const Nic *nic, Buffer *line) {
    add(line, "", streq(nic->type, "ethernet") ? NULL : spell(nic->type));
    if (nic->speed_mbps > 0)
        buffer_printf(line, "%s%g Gbit/s", line->size > 0 ? ", " : "", (double)nic->speed_mbps / 1000);
    else if (nic->carrier.known)
        add(line, ", ", nic->carrier.value ? "up" : "no link");
    else
        add(line, ", ", "down");
    add(line, ", ", nic->model ?: nic->driver);
    add_labelled(line, "in", nic->bond);
    add_count(line, nic->vfs.value, "VF");
    if (nic->neighbor) {
        add_labelled(line, "to", nic->neighbor->system_name ?: nic->neighbor->chassis);
        add_labelled(line, "port", nic->neighbor->port);
    }
}

/* With one node or none there are no groups, and `node` is NULL for the devices that are in none. */
static bool belongs(const Inventory *inventory, const NumaNode *node, OptionalInt id) {
    if (node)
        return id.known && id.value == node->id;
    FOR_EACH(other, &inventory->numa)
        if (inventory->numa.count > 1 && id.known && id.value == other->id)
            return false;
    return true;
}

typedef struct Devices {
    PartGroupList disks;
    PartGroupList nics;
    PartGroupList gpus;
} Devices;

static Devices fold_devices(const Inventory *inventory, const NumaNode *node) {
    Devices devices = {0};
    AUTO(buffer_clear) Buffer line = {0};
    FOR_EACH(disk, &inventory->disks) {
        if (belongs(inventory, node, disk->numa_node)) {
            describe_disk(disk, &line);
            fold(&devices.disks, &line, disk->name);
        }
    }
    FOR_EACH(nic, &inventory->nics) {
        if (belongs(inventory, node, nic->numa_node)) {
            describe_nic(nic, &line);
            fold(&devices.nics, &line, nic->name);
        }
    }
    FOR_EACH(gpu, &inventory->gpus) {
        if (belongs(inventory, node, gpu->numa_node)) {
            add(&line, "", gpu->model ?: "unknown model");
            add(&line, ", ", gpu->driver ?: "no driver");
            fold(&devices.gpus, &line, gpu->pci_address);
        }
    }
    return devices;
}

static bool has_devices(const Devices *devices) {
    return devices->disks.count + devices->nics.count + devices->gpus.count > 0;
}

static void flush_devices(Devices *devices, bool indented) {
    flush_groups(indented ? "  Disks" : "Disks", &devices->disks);
    flush_groups(indented ? "  NICs" : "NICs", &devices->nics);
    flush_groups(indented ? "  GPUs" : "GPUs", &devices->gpus);
}

static void print_node(const NumaNode *node) {
    AUTO(buffer_clear) Buffer line = {0};
    AUTO(free) char *label = xasprintf("NUMA node %lld", (long long)node->id);
    add_bytes(&line, "", node->memory_bytes);
    const char *cut =
        node->cpus && strlen(node->cpus) > MAX_CPU_LIST_SHOWN ? strchr(node->cpus + MAX_CPU_LIST_SHOWN / 2, ',') : NULL;
    AUTO(free) char *cpus = cut ? xasprintf("%.*s,...%s", (int)(cut - node->cpus), node->cpus, strrchr(node->cpus, ','))
                                : xstrdup(node->cpus);
    add_labelled(&line, "CPUs", cpus);
    add(&line, "", line.size == 0 ? "-" : NULL);
    flush(label, &line);
}

static void print_devices(const Inventory *inventory) {
    bool grouped = inventory->numa.count > 1;
    if (grouped) {
        putchar('\n');
        FOR_EACH(node, &inventory->numa) {
            Devices devices = fold_devices(inventory, node);
            print_node(node);
            flush_devices(&devices, true);
        }
    }
    Devices rest = fold_devices(inventory, NULL);
    if (grouped && has_devices(&rest))
        print_line(COLOUR_BOLD, "No NUMA node");
    flush_devices(&rest, grouped);
}

static void print_cuts(const Inventory *inventory) {
    json_auto_t *document = inventory->truncated.count > 0 ? schema_encode(&inventory_schema, inventory) : NULL;
    AUTO(buffer_clear) Buffer line = {0};
    FOR_EACH(name, &inventory->truncated)
        buffer_printf(&line, "%s%s (%lld in all)", line.size > 0 ? ", " : "", *name,
                      json_integer_value(json_object_get(json_at(document, "totals"), *name)));
    flush("Cut short", &line);
}

void inventory_view_print(const Inventory *inventory) {
    print_system(inventory);
    print_firmware(inventory);
    print_cpu(&inventory->cpu);
    print_memory(&inventory->memory);
    print_addresses(&inventory->addresses);
    print_devices(inventory);
    print_cuts(inventory);
}
