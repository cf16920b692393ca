#include "controller/host/summary.h"

#include "lib/api/names.h"
#include "lib/base/text.h"

#define MAX_VALUE_BYTES 128

/* kubectl prints these as they are, and a host may have been taken over. */
static char *clean(const char *text) {
    return text_clean_line(text, MAX_VALUE_BYTES);
}

void summary_fill(HostSummary *summary, const Host *host, const Report *report) {
    if (!report) {
        if (host->enrollment)
            *summary = (HostSummary){
                .vendor = clean(host->enrollment->vendor),
                .product = clean(host->enrollment->product),
                .serial = clean(host->enrollment->serial),
            };
        return;
    }
    const InventoryDigest *inventory = &report->inventory;
    const HostAddressList *addresses = &report->status.addresses;
    int64_t memory = inventory_digest_memory(inventory);
    *summary = (HostSummary){
        .vendor = clean(inventory->vendor),
        .product = clean(inventory->product),
        .serial = clean(inventory->serial),
        .architecture = clean(inventory->architecture),
        .cores = inventory->cores,
        .memory = memory > 0 ? text_format_bytes(memory) : NULL,
        .memory_bytes = memory,
        .disks = inventory->disk_count,
        .nics = inventory->nic_count,
        .gpus = inventory->gpu_count,
        .address = addresses->count > 0 ? clean(addresses->items[0].address) : NULL,
        .agent_version = clean(report->status.agent_version),
    };
}

json_t *summary_label_patch(const Host *host, const Report *report) {
    json_t *patch = json_object();
    if (!report) /* the labels stay, so that selectors still work after a move */
        return patch;

    const InventoryDigest *inventory = &report->inventory;
    const struct {
        const char *key;
        const char *text;
    } labels[] = {
        {FERRULE_PREFIX "architecture", inventory->architecture},
        {FERRULE_PREFIX "vendor", inventory->vendor},
        {FERRULE_PREFIX "product", inventory->product},
        {FERRULE_PREFIX "bios-version", inventory->bios_version},
        {FERRULE_PREFIX "gpu-model", inventory->gpus.count > 0 ? inventory->gpus.items[0].model : NULL},
    };
    FOR_EACH_IN_ARRAY(label, labels) {
        AUTO(free) char *value = kube_label_value(label->text);
        if (!streq(value, meta_label(&host->meta, label->key)))
            kube_object_set_label(patch, label->key, value);
    }
    return patch;
}
