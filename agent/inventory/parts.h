/* The scanners behind inventory_scan(), one for each kind of hardware. Each fills a part that is empty. */
#pragma once

#include "lib/api/inventory.h"

typedef struct InventorySettings InventorySettings;

/* /proc/cpuinfo's text. */
void cpu_parse_info(const char *cpuinfo, CpuInfo *cpu);
void cpu_scan_topology(CpuInfo *cpu);
/* System, firmware, TPM, BMC and memory modules. */
void system_scan(const char *cpuinfo, Inventory *inventory);

void memory_scan(Inventory *inventory);
void memory_scan_errors(MemoryErrors *errors);
void pci_scan(Inventory *inventory);
void disks_scan(Inventory *inventory);
void nics_scan(const InventorySettings *settings, Inventory *inventory);
void addresses_scan(const InventorySettings *settings, HostAddressList *addresses);
void os_scan(OsInfo *os);
