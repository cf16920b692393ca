/* The real host and provider reconcilers, with their real caches, queues and driver, as processes that can die. */
#pragma once

#include "lib/base/clock.h"

void controllers_start(void);
void controllers_stop(void);

void controllers_crash_one(void);
/* A second controller leads too. Leader election bounds how long that lasts; nothing may depend on the bound. */
void controllers_split(void);
/* The leader hangs, wherever it is in a plan, and a second takes over. Then both lead. */
void controllers_freeze_leader(Usec duration);
/* Leaves one, running. */
void controllers_heal(void);
