#include "agent/open_state.h"

#include "agent/host/state.h"
#include "lib/base/errand.h"
#include "lib/base/log.h"

static void scan_disks(void *inventory) {
    inventory_scan(inventory, SCAN_DISKS, NULL);
}

int open_state(const char *folder, const AgentConfig *config, int *ret_lock, IdentityStore *identity, Error *error) {
    *ret_lock = state_lock(folder, error);
    /* A host whose disk has failed is the one that most needs to say so. */
    if (*ret_lock == -EROFS || *ret_lock == -ENOSPC)
        log_warning("%s", error->message);
    else if (*ret_lock < 0)
        return *ret_lock;
    AUTO(inventory_clear) Inventory inventory = {0};
    inventory_scan(&inventory, SCAN_PLATFORM | SCAN_NETWORK, &config->hardware.inventory);
    static Inventory disks; /* a dying one must not keep the agent from starting */
    if (!errand_run("reading the disks in sysfs", scan_disks, &disks, ERRAND_PATIENCE))
        inventory_exchange(&inventory, &disks, SCAN_DISKS);
    return identity_store_open(identity, folder, &inventory, error);
}
