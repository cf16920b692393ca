#include "agent/inventory/scan.h"

#include "agent/inventory/parts.h"
#include "agent/inventory/sysfs.h"
#include "lib/base/errand.h"

#define MAX_CPUINFO_BYTES (16 * 1024 * 1024)

/* Exchanges two variables of one type. */
#define SWAP(a, b) \
    ({ \
        typeof(a) first_ = (a); \
        (a) = (b); \
        (b) = first_; \
    })

static void scan_platform(Inventory *inventory) {
    AUTO(buffer_clear) Buffer cpuinfo = {0};
    sysfs_read(AT_FDCWD, "/proc/cpuinfo", MAX_CPUINFO_BYTES, &cpuinfo);
    cpu_parse_info(buffer_text(&cpuinfo), &inventory->cpu);
    cpu_scan_topology(&inventory->cpu);
    system_scan(buffer_text(&cpuinfo), inventory);
    memory_scan(inventory);
}

void inventory_exchange(Inventory *inventory, Inventory *other, ScanParts parts) {
    if (parts & SCAN_PLATFORM) {
        SWAP(inventory->system, other->system);
        SWAP(inventory->firmware, other->firmware);
        SWAP(inventory->cpu, other->cpu);
        SWAP(inventory->numa, other->numa);
        SWAP(inventory->memory, other->memory);
        SWAP(inventory->memory.errors, other->memory.errors); /* they are a part of their own */
        SWAP(inventory->tpm_version, other->tpm_version);
        SWAP(inventory->bmc, other->bmc);
    }
    if (parts & SCAN_PCI) {
        SWAP(inventory->pci, other->pci);
        SWAP(inventory->gpus, other->gpus);
    }
    if (parts & SCAN_DISKS)
        SWAP(inventory->disks, other->disks);
    if (parts & SCAN_NETWORK) {
        SWAP(inventory->nics, other->nics);
        SWAP(inventory->addresses, other->addresses);
    }
    if (parts & SCAN_OS)
        SWAP(inventory->os, other->os);
    if (parts & SCAN_MEMORY_ERRORS)
        SWAP(inventory->memory.errors, other->memory.errors);
}

static bool begin(ScanParts wanted, const char *what) {
    if (wanted)
        errand_describe(what);
    return wanted;
}

void inventory_scan(Inventory *inventory, ScanParts parts, const InventorySettings *settings) {
    if (begin(parts & SCAN_PLATFORM, "reading the system, processors and memory in sysfs"))
        scan_platform(inventory);
    if (begin(parts & SCAN_PCI, "reading the PCI devices in sysfs"))
        pci_scan(inventory);
    if (begin(parts & SCAN_DISKS, "reading the disks in sysfs"))
        disks_scan(inventory);
    if (begin(parts & SCAN_NETWORK, "reading the network interfaces in sysfs")) {
        nics_scan(settings, inventory);
        addresses_scan(settings, &inventory->addresses);
    }
    if (begin(parts & SCAN_OS, "reading the operating system's files"))
        os_scan(&inventory->os);
    if (begin(parts & SCAN_MEMORY_ERRORS, "reading the counts of memory errors in sysfs"))
        memory_scan_errors(&inventory->memory.errors);
}
