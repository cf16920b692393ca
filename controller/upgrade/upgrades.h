/* The reconciler of updates in place. It does nothing, and watches no KubeadmConfig, until it is turned on. */
#pragma once

#include "controller/runtime/manager.h"

typedef struct Upgrades Upgrades;

Upgrades *upgrades_new(Manager *manager);
void upgrades_turn_on(Upgrades *upgrades, bool on);
/* What the Machine's update to that version waits for; allocated, or NULL once it is done. It changes nothing. */
char *upgrades_describe_wait(const Upgrades *upgrades, const char *namespace, const char *name, const char *version);
/* Before the manager is freed. */
void upgrades_free(Upgrades *upgrades);
