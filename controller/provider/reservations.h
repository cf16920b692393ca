/* The reconciler that finds out whether a group still needs the hosts and disks that are held for it. */
#pragma once

#include "controller/runtime/manager.h"

typedef struct Reservations Reservations;

Reservations *reservations_new(Manager *manager);
void reservations_free(Reservations *reservations);
