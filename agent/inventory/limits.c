#include "agent/inventory/scan.h"
#include "agent/inventory/value.h"
#include "lib/base/text.h"

typedef struct Limit {
    const char *name; /* in `totals` and `truncated` */
    size_t list_offset;
    size_t total_offset;
    const Schema *schema;
    size_t max_count;
} Limit;

#define LIMIT(name, list, total, schema, max_count) \
    { name, offsetof(Inventory, list), offsetof(Inventory, totals.total), &schema, max_count }

static const Limit limits[] = {
    LIMIT("numa", numa, numa, numa_node_schema, INVENTORY_MAX_NUMA_NODES),
    LIMIT("memoryModules", memory.modules, memory_modules, memory_module_schema, INVENTORY_MAX_MEMORY_MODULES),
    LIMIT("disks", disks, disks, disk_schema, INVENTORY_MAX_DISKS),
    LIMIT("nics", nics, nics, nic_schema, INVENTORY_MAX_NICS),
    LIMIT("pci", pci, pci, pci_function_schema, INVENTORY_MAX_PCI_FUNCTIONS),
    LIMIT("gpus", gpus, gpus, gpu_schema, INVENTORY_MAX_GPUS),
    LIMIT("components", firmware.components, components, firmware_component_schema, INVENTORY_MAX_COMPONENTS),
    LIMIT("addresses", addresses, addresses, host_address_schema, INVENTORY_MAX_ADDRESSES),
};

static AnyList *list_of(Inventory *inventory, const Limit *limit) {
    return (AnyList *)((char *)inventory + limit->list_offset);
}

static void cut(Inventory *inventory, const Limit *limit, size_t count) {
    AnyList *list = list_of(inventory, limit);
    if (list->count > count && !string_list_contains(&inventory->truncated, limit->name))
        string_list_add(&inventory->truncated, limit->name);
    if (list->count > count)
        list->count = count;
}

static size_t encoded_size(const Schema *schema, const void *object) {
    json_auto_t *json = schema_encode(schema, object);
    return json_dumpb(json, NULL, 0, JSON_COMPACT);
}

static const Limit *find_bulkiest(Inventory *inventory) {
    const Limit *bulkiest = limits;
    size_t most = 0;
    FOR_EACH_IN_ARRAY(limit, limits) {
        const AnyList *list = list_of(inventory, limit);
        size_t size = 0;
        for (size_t i = 0; i < list->count; i++)
            size += encoded_size(limit->schema, list->items + i * limit->schema->size);
        if (size > most) {
            most = size;
            bulkiest = limit;
        }
    }
    return bulkiest;
}

/* By the first byte of the class: bridges, system peripherals, signal processing and instrumentation. */
static bool is_chipset(const PciFunction *function) {
    static const char *const classes[] = {"06", "08", "11", "13"};
    FOR_EACH_IN_ARRAY(class, classes)
        if (text_after_prefix(function->class, *class))
            return true;
    return false;
}

Inventory inventory_within_limits(const Inventory *whole, PciListing pci) {
    Inventory view = *whole; /* it owns only the two lists that are made anew */
    view.truncated = (StringList){0};
    view.pci = (typeof(view.pci)){0};
    for (int wants_virtual = 0; wants_virtual <= 1; wants_virtual++)
        FOR_EACH(function, &whole->pci)
            if (function->virtual_function == wants_virtual &&
                (pci == PCI_LISTING_ALL || !(wants_virtual || is_chipset(function))))
                *LIST_APPEND(&view.pci) = *function;

    view.totals = (InventoryTotals){0};
    FOR_EACH(disk, &whole->disks)
        view.totals.disk_bytes = inventory_sum(view.totals.disk_bytes, disk->size_bytes);
    FOR_EACH_IN_ARRAY(limit, limits) {
        *(int64_t *)((char *)&view + limit->total_offset) = (int64_t)list_of(&view, limit)->count;
        cut(&view, limit, limit->max_count);
    }
    view.totals.pci = (int64_t)whole->pci.count;
    if (view.pci.count < whole->pci.count && !string_list_contains(&view.truncated, "pci"))
        string_list_add(&view.truncated, "pci");
    while (encoded_size(&inventory_schema, &view) > INVENTORY_MAX_BYTES) {
        const Limit *limit = find_bulkiest(&view);
        cut(&view, limit, list_of(&view, limit)->count * 3 / 4);
    }

    Inventory document = {0};
    schema_copy(&inventory_schema, &view, &document);
    string_list_clear(&view.truncated);
    free(view.pci.items);
    return document;
}
