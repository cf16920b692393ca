/* What firmware, the kernel and hooks say. */
#include <string.h>

#include "agent/disks/lvm_text.h"
#include "agent/hooks/findings.h"
#include "agent/inventory/parts.h"
#include "agent/inventory/scan.h"
#include "agent/inventory/smbios.h"
#include "agent/inventory/sysfs.h"
#include "agent/inventory/value.h"
#include "tests/fuzz/targets.h"

#define MAX_INVENTORY_TEXT_BYTES 128 /* the report's schema refuses more */

void fuzz_smbios(const char *data, size_t size) {
    if (size == 0)
        return;
    /* A copy of the exact size, so that ASan sees a read of even one byte too many. */
    AUTO(free) char *table = xmalloc(size - 1);
    memcpy(table, data + 1, size - 1);
    AUTO(inventory_clear) Inventory inventory = {0};
    smbios_parse(table, size - 1, data[0] & 1 ? 0x0204 : 0x0305, &inventory);
    AUTO(inventory_clear) Inventory document = inventory_within_limits(&inventory, PCI_LISTING_ALL);
    require_clean(&inventory_schema, &document, MAX_INVENTORY_TEXT_BYTES);
}

void fuzz_sysfs(const char *data, UNUSED size_t size) {
    AUTO(inventory_clear) Inventory inventory = {0};
    cpu_parse_info(data, &inventory.cpu);
    inventory.system.vendor = inventory_text(data);
    inventory.system.serial = inventory_name(data);
    inventory.system.uuid = inventory_uuid(data);
    inventory.firmware.date = smbios_date(data);
    LIST_APPEND(&inventory.nics)->mac = inventory_mac(data);
    free(sysfs_find_value(data, "MemTotal", ':'));
    require_clean(&inventory_schema, &inventory, MAX_INVENTORY_TEXT_BYTES);
}

void fuzz_hook_output(const char *data, size_t size) {
    Error error = {0};
    AUTO(hook_findings_clear) HookFindings findings = {0};
    require_explained(hook_findings_parse("10-hook", data, size, &findings, &error), &error);
    require(findings.checks.count <= HOOK_MAX_CHECKS);
    require_clean(&hook_findings_schema, &findings, CHECK_MAX_MESSAGE_BYTES);
}

void fuzz_lvm_text(const char *data, UNUSED size_t size) {
    json_auto_t *json = lvm_text_parse(data);
    require(!json || json_is_object(json));
}
