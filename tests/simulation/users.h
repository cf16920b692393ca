/* What people and Cluster API do to the objects. */
#pragma once

#include "lib/base/alloc.h"

/* The Cluster, its kubeconfig, and an approved host for each server. */
void users_create_fleet(void);
void users_clear(void);

void users_add_machine(void);
/* These pick a machine at random, and do nothing if there is none. */
void users_delete_machine(void);
void users_move_machine_away(void);
void users_set_paused(bool paused);

/* Does what the conditions ask of a person: deletes a stale Node and, after a move or a restore, replaces machines and
 * releases orphans. */
void users_follow_advice(void);
