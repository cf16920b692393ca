/* Reads this host's inventory. It opens no disk, wakes no device and runs no program; what cannot be read is left
 * out, so a scan does not fail. */
#pragma once

#include "lib/api/inventory.h"

typedef enum PciListing {
    PCI_LISTING_ALL,
    PCI_LISTING_DEVICES, /* no bridges, chipset functions or virtual functions */
} PciListing;

typedef struct InventorySettings {
    int64_t rescan_seconds;
    StringList ignore_interfaces;  /* shell patterns */
    StringList ignore_addresses;   /* shell patterns */
    StringList include_interfaces; /* shell patterns, for tunnels and the like whose addresses are wanted */
    PciListing pci;
} InventorySettings;

typedef enum ScanParts {
    SCAN_PLATFORM = 1 << 0, /* system, firmware, TPM, BMC, CPUs, NUMA nodes and memory */
    SCAN_PCI = 1 << 1,      /* with GPUs */
    SCAN_DISKS = 1 << 2,
    SCAN_NETWORK = 1 << 3, /* NICs and addresses */
    SCAN_OS = 1 << 4,
    SCAN_MEMORY_ERRORS = 1 << 5,
    SCAN_EVERYTHING = (1 << 6) - 1,
} ScanParts;

/* Fills in those parts of `inventory`, which are empty. Its lists are whole. `settings` may be NULL. */
void inventory_scan(Inventory *inventory, ScanParts parts, const InventorySettings *settings);
void inventory_exchange(Inventory *inventory, Inventory *other, ScanParts parts);

/* The document: a copy with its totals filled in, and its lists cut to the limits. */
Inventory inventory_within_limits(const Inventory *whole, PciListing pci);
