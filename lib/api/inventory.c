#include "lib/api/inventory.h"

#include "lib/base/text.h"

/* clang-format off */
static DEFINE_SCHEMA(system_info_schema, SystemInfo,
    FIELD(SystemInfo, vendor, "vendor"),
    FIELD(SystemInfo, product, "product"),
    FIELD(SystemInfo, sku, "sku"),
    FIELD(SystemInfo, serial, "serial"),
    FIELD(SystemInfo, uuid, "uuid"),
    FIELD(SystemInfo, virtualization, "virtualization"),
    FIELD(SystemInfo, board_vendor, "board.vendor"),
    FIELD(SystemInfo, board_product, "board.product"),
    FIELD(SystemInfo, board_serial, "board.serial"),
    FIELD(SystemInfo, chassis_type, "chassis.type"),
    FIELD(SystemInfo, chassis_serial, "chassis.serial"),
    FIELD(SystemInfo, chassis_asset_tag, "chassis.assetTag"));

DEFINE_SCHEMA(firmware_component_schema, FirmwareComponent,
    FIELD(FirmwareComponent, name, "name"),
    FIELD(FirmwareComponent, version, "version"),
    FIELD(FirmwareComponent, vendor, "vendor"),
    FIELD(FirmwareComponent, device, "device"),
    FIELD(FirmwareComponent, available_version, "availableVersion"),
    FIELD(FirmwareComponent, source, "source"));

static DEFINE_SCHEMA(firmware_info_schema, FirmwareInfo,
    FIELD(FirmwareInfo, vendor, "vendor"),
    FIELD(FirmwareInfo, version, "version"),
    FIELD(FirmwareInfo, date, "date"),
    FIELD(FirmwareInfo, boot_mode, "bootMode"),
    FIELD(FirmwareInfo, secure_boot, "secureBoot"),
    FIELD_LIST(FirmwareInfo, components, "components", firmware_component_schema));

static DEFINE_SCHEMA(cpu_info_schema, CpuInfo,
    FIELD(CpuInfo, architecture, "architecture"),
    FIELD(CpuInfo, vendor, "vendor"),
    FIELD(CpuInfo, model, "model"),
    FIELD(CpuInfo, sockets, "sockets"),
    FIELD(CpuInfo, cores, "cores"),
    FIELD(CpuInfo, threads, "threads"),
    FIELD(CpuInfo, microcode, "microcode"),
    FIELD(CpuInfo, features, "features"));

DEFINE_SCHEMA(numa_node_schema, NumaNode,
    FIELD_ALWAYS(NumaNode, id, "id"),
    FIELD(NumaNode, cpus, "cpus"),
    FIELD(NumaNode, memory_bytes, "memoryBytes"));

DEFINE_SCHEMA(memory_module_schema, MemoryModule,
    FIELD(MemoryModule, locator, "locator"),
    FIELD(MemoryModule, bank, "bank"),
    FIELD(MemoryModule, size_bytes, "sizeBytes"),
    FIELD(MemoryModule, type, "type"),
    FIELD(MemoryModule, speed_mts, "speedMTs"),
    FIELD(MemoryModule, vendor, "vendor"),
    FIELD(MemoryModule, part_number, "partNumber"),
    FIELD(MemoryModule, serial, "serial"));

static DEFINE_SCHEMA(huge_pages_schema, HugePages,
    FIELD(HugePages, size_bytes, "sizeBytes"),
    FIELD(HugePages, count, "count"));

static DEFINE_SCHEMA(memory_info_schema, MemoryInfo,
    FIELD(MemoryInfo, total_bytes, "totalBytes"),
    FIELD(MemoryInfo, installed_bytes, "installedBytes"),
    FIELD(MemoryInfo, persistent_bytes, "persistentBytes"),
    FIELD(MemoryInfo, slots, "slots"),
    FIELD_LIST(MemoryInfo, modules, "modules", memory_module_schema),
    FIELD_LIST(MemoryInfo, huge_pages, "hugePages", huge_pages_schema),
    FIELD(MemoryInfo, errors.correctable, "errors.correctable"),
    FIELD(MemoryInfo, errors.uncorrectable, "errors.uncorrectable"));

DEFINE_SCHEMA(disk_schema, Disk,
    FIELD(Disk, name, "name"),
    FIELD(Disk, path, "path"),
    FIELD(Disk, size_bytes, "sizeBytes"),
    FIELD(Disk, rotational, "rotational"),
    FIELD(Disk, transport, "transport"),
    FIELD(Disk, vendor, "vendor"),
    FIELD(Disk, model, "model"),
    FIELD(Disk, serial, "serial"),
    FIELD(Disk, wwn, "wwn"),
    FIELD(Disk, firmware, "firmware"),
    FIELD(Disk, sector_bytes, "sectorBytes"),
    FIELD(Disk, pci_address, "pciAddress"),
    FIELD(Disk, numa_node, "numaNode"),
    FIELD(Disk, paths, "paths"),
    FIELD(Disk, removable, "removable"),
    FIELD(Disk, read_only, "readOnly"),
    FIELD_ALWAYS(Disk, in_use, "inUse"),
    FIELD(Disk, dormant, "dormant"),
    FIELD(Disk, contents, "contents"),
    FIELD(Disk, label, "label"));

DEFINE_SCHEMA(neighbor_schema, Neighbor,
    FIELD(Neighbor, chassis, "chassis"),
    FIELD(Neighbor, port, "port"),
    FIELD(Neighbor, system_name, "systemName"));

DEFINE_SCHEMA(nic_schema, Nic,
    FIELD(Nic, name, "name"),
    FIELD(Nic, mac, "mac"),
    FIELD(Nic, type, "type"),
    FIELD(Nic, speed_mbps, "speedMbps"),
    FIELD(Nic, carrier, "carrier"),
    FIELD(Nic, mtu, "mtu"),
    FIELD(Nic, driver, "driver"),
    FIELD(Nic, model, "model"),
    FIELD(Nic, pci_address, "pciAddress"),
    FIELD(Nic, numa_node, "numaNode"),
    FIELD(Nic, bond, "bond"),
    FIELD(Nic, vfs, "sriov.vfs"),
    FIELD(Nic, max_vfs, "sriov.maxVFs"),
    FIELD_POINTER(Nic, neighbor, "neighbor", neighbor_schema));

DEFINE_SCHEMA(pci_function_schema, PciFunction,
    FIELD(PciFunction, address, "address"),
    FIELD(PciFunction, class, "class"),
    FIELD(PciFunction, vendor_id, "vendorID"),
    FIELD(PciFunction, device_id, "deviceID"),
    FIELD(PciFunction, driver, "driver"),
    FIELD(PciFunction, numa_node, "numaNode"),
    FIELD(PciFunction, virtual_function, "virtualFunction"));

DEFINE_SCHEMA(gpu_schema, Gpu,
    FIELD(Gpu, pci_address, "pciAddress"),
    FIELD(Gpu, type, "type"),
    FIELD(Gpu, vendor, "vendor"),
    FIELD(Gpu, model, "model"),
    FIELD(Gpu, vendor_id, "vendorID"),
    FIELD(Gpu, device_id, "deviceID"),
    FIELD(Gpu, driver, "driver"),
    FIELD(Gpu, numa_node, "numaNode"));

DEFINE_SCHEMA(bmc_schema, Bmc,
    FIELD(Bmc, interface, "interface"),
    FIELD(Bmc, vendor, "vendor"),
    FIELD(Bmc, firmware, "firmware"),
    FIELD(Bmc, address, "address"),
    FIELD(Bmc, mac, "mac"));

DEFINE_SCHEMA(os_info_schema, OsInfo,
    FIELD(OsInfo, hostname, "hostname"),
    FIELD(OsInfo, id, "id"),
    FIELD(OsInfo, version, "version"),
    FIELD(OsInfo, name, "name"),
    FIELD(OsInfo, kernel, "kernel"),
    FIELD(OsInfo, kubelet, "kubelet.name"),
    FIELD(OsInfo, kubelet_version, "kubelet.version"),
    FIELD(OsInfo, runtime, "containerRuntime.name"),
    FIELD(OsInfo, runtime_version, "containerRuntime.version"));

static DEFINE_SCHEMA(inventory_totals_schema, InventoryTotals,
    FIELD(InventoryTotals, numa, "numa"),
    FIELD(InventoryTotals, memory_modules, "memoryModules"),
    FIELD(InventoryTotals, disks, "disks"),
    FIELD(InventoryTotals, disk_bytes, "diskBytes"),
    FIELD(InventoryTotals, nics, "nics"),
    FIELD(InventoryTotals, pci, "pci"),
    FIELD(InventoryTotals, gpus, "gpus"),
    FIELD(InventoryTotals, components, "components"),
    FIELD(InventoryTotals, addresses, "addresses"));

DEFINE_SCHEMA(inventory_schema, Inventory,
    FIELD_STRUCT(Inventory, system, "system", system_info_schema),
    FIELD_STRUCT(Inventory, firmware, "firmware", firmware_info_schema),
    FIELD_STRUCT(Inventory, cpu, "cpu", cpu_info_schema),
    FIELD_LIST(Inventory, numa, "numa", numa_node_schema),
    FIELD_STRUCT(Inventory, memory, "memory", memory_info_schema),
    FIELD_LIST(Inventory, disks, "disks", disk_schema),
    FIELD_LIST(Inventory, nics, "nics", nic_schema),
    FIELD_LIST(Inventory, addresses, "addresses", host_address_schema),
    FIELD_LIST(Inventory, pci, "pci", pci_function_schema),
    FIELD_LIST(Inventory, gpus, "gpus", gpu_schema),
    FIELD(Inventory, tpm_version, "tpm.version"),
    FIELD_STRUCT(Inventory, bmc, "bmc", bmc_schema),
    FIELD_STRUCT(Inventory, os, "os", os_info_schema),
    FIELD_STRUCT(Inventory, totals, "totals", inventory_totals_schema),
    FIELD(Inventory, truncated, "truncated"));
/* clang-format on */

bool disk_is_remote(const char *transport) {
    return streq(transport, "fc") || streq(transport, "iscsi") || streq(transport, "nvme-of");
}

bool disk_has_identity(const Disk *disk, const char *identity) {
    return identity && (streq(disk->serial, identity) || streq(disk->wwn, identity));
}
