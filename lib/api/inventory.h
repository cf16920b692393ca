/* The inventory: what a host is made of. docs/reference/inventory.md describes each field. */
#pragma once

#include "lib/api/report.h"

/* The limits that the FerruleReport CRD enforces. */
#define INVENTORY_MAX_TEXT_BYTES 128
#define INVENTORY_MAX_PATH_BYTES 256
#define INVENTORY_MAX_NUMA_NODES 128
#define INVENTORY_MAX_MEMORY_MODULES 256
#define INVENTORY_MAX_HUGE_PAGE_SIZES 16
#define INVENTORY_MAX_DISKS 256
#define INVENTORY_MAX_NICS 128
#define INVENTORY_MAX_PCI_FUNCTIONS 512
#define INVENTORY_MAX_GPUS 64
#define INVENTORY_MAX_COMPONENTS 128
#define INVENTORY_MAX_ADDRESSES 64
/* Of compact JSON. With its checks, a report then stays under 256 KiB. */
#define INVENTORY_MAX_BYTES (160 * 1024)

typedef struct SystemInfo {
    char *vendor;
    char *product;
    char *sku;
    char *serial;
    char *uuid;
    char *virtualization;
    char *board_vendor;
    char *board_product;
    char *board_serial;
    char *chassis_type;
    char *chassis_serial;
    char *chassis_asset_tag;
} SystemInfo;

typedef struct FirmwareComponent {
    char *name;
    char *version;
    char *vendor;
    char *device;
    char *available_version;
    char *source; /* the hook */
} FirmwareComponent;
DECLARE_SCHEMA(firmware_component, FirmwareComponent)
typedef LIST_OF(FirmwareComponent) FirmwareComponentList;

typedef struct FirmwareInfo {
    char *vendor;
    char *version;
    char *date;
    char *boot_mode;
    OptionalBool secure_boot;
    FirmwareComponentList components;
} FirmwareInfo;

typedef struct CpuInfo {
    char *architecture;
    char *vendor;
    char *model;
    int64_t sockets;
    int64_t cores;
    int64_t threads;
    char *microcode;
    StringList features;
} CpuInfo;

typedef struct NumaNode {
    int64_t id;
    char *cpus;
    int64_t memory_bytes;
} NumaNode;
DECLARE_SCHEMA(numa_node, NumaNode)

typedef struct MemoryModule {
    char *locator;
    char *bank;
    int64_t size_bytes;
    char *type;
    int64_t speed_mts;
    char *vendor;
    char *part_number;
    char *serial;
} MemoryModule;
DECLARE_SCHEMA(memory_module, MemoryModule)

typedef struct HugePages {
    int64_t size_bytes;
    int64_t count;
} HugePages;

typedef struct MemoryErrors {
    OptionalInt correctable;
    OptionalInt uncorrectable;
} MemoryErrors;

typedef struct MemoryInfo {
    int64_t total_bytes;
    int64_t installed_bytes;
    int64_t persistent_bytes;
    int64_t slots;
    LIST_OF(MemoryModule) modules;
    LIST_OF(HugePages) huge_pages;
    MemoryErrors errors;
} MemoryInfo;

typedef struct Disk {
    char *name;
    char *path;
    int64_t size_bytes;
    OptionalBool rotational;
    char *transport;
    char *vendor;
    char *model;
    char *serial;
    char *wwn;
    char *firmware;
    int64_t sector_bytes;
    char *pci_address;
    OptionalInt numa_node;
    int64_t paths;
    bool removable;
    bool read_only;
    bool in_use;
    bool dormant;   /* in use only by a signature, or by a volume or array on which nothing is mounted */
    char *contents; /* DISK_BLANK, or what udev has found; NULL is unknown, and not blank */
    char *label;
} Disk;
#define DISK_BLANK "blank"
/* Whether a disk of that transport is reached over a storage network, and is thus no part of the host. */
bool disk_is_remote(const char *transport);
/* Whether that is its serial number or its WWN. */
bool disk_has_identity(const Disk *disk, const char *identity);
DECLARE_SCHEMA(disk, Disk)

/* What the other end of a cable says of itself. */
typedef struct Neighbor {
    char *chassis;
    char *port;
    char *system_name;
} Neighbor;
extern const Schema neighbor_schema;

typedef struct Nic {
    char *name;
    char *mac;
    char *type;
    int64_t speed_mbps;
    OptionalBool carrier;
    int64_t mtu;
    char *driver;
    char *model;
    char *pci_address;
    OptionalInt numa_node;
    char *bond;
    OptionalInt vfs;
    OptionalInt max_vfs;
    Neighbor *neighbor;
} Nic;
DECLARE_SCHEMA(nic, Nic)

typedef struct PciFunction {
    char *address;
    char *class;
    char *vendor_id;
    char *device_id;
    char *driver;
    OptionalInt numa_node;
    bool virtual_function;
} PciFunction;
DECLARE_SCHEMA(pci_function, PciFunction)

typedef struct Gpu {
    char *pci_address;
    char *type;
    char *vendor;
    char *model;
    char *vendor_id;
    char *device_id;
    char *driver;
    OptionalInt numa_node;
} Gpu;
DECLARE_SCHEMA(gpu, Gpu)

typedef struct Bmc {
    char *interface;
    char *vendor;
    char *firmware;
    char *address;
    char *mac;
} Bmc;
DECLARE_SCHEMA(bmc, Bmc)

typedef struct OsInfo {
    char *hostname;
    char *id;
    char *version;
    char *name;
    char *kernel;
    char *kubelet;
    char *kubelet_version;
    char *runtime;
    char *runtime_version;
} OsInfo;
DECLARE_SCHEMA(os_info, OsInfo)

/* What the host has, whether or not the lists hold it all. */
typedef struct InventoryTotals {
    int64_t numa;
    int64_t memory_modules;
    int64_t disks;
    int64_t disk_bytes;
    int64_t nics;
    int64_t pci;
    int64_t gpus;
    int64_t components;
    int64_t addresses;
} InventoryTotals;

typedef struct Inventory {
    SystemInfo system;
    FirmwareInfo firmware;
    CpuInfo cpu;
    LIST_OF(NumaNode) numa;
    MemoryInfo memory;
    LIST_OF(Disk) disks;
    LIST_OF(Nic) nics;
    HostAddressList addresses;
    LIST_OF(PciFunction) pci;
    LIST_OF(Gpu) gpus;
    char *tpm_version;
    Bmc bmc;
    OsInfo os;
    InventoryTotals totals;
    StringList truncated;
} Inventory;
DECLARE_SCHEMA(inventory, Inventory)
