/* Says which parts of the inventory are worth reading again, from udev, rtnetlink and the host name. */
#pragma once

#include "agent/inventory/scan.h"
#include "lib/base/loop.h"

typedef struct InventoryEvents InventoryEvents;
typedef void (*InventoryStale)(ScanParts parts, void *userdata);

/* Both are borrowed, and kept current by the caller. Create this before the first scan, so that nothing is missed. */
InventoryEvents *inventory_events_new(sd_event *loop, const Inventory *known, const InventorySettings *settings,
                                      InventoryStale stale, void *userdata);
void inventory_events_free(InventoryEvents *events);
