/* What people do to the objects. */
#pragma once

#include "tests/simulation/server.h"

/* The Cluster, its kubeconfig, and an approved host for each server. */
void users_create_fleet(void);
void users_clear(void);

void users_add_machine(void);
void users_add_machine_of(bool control_plane);
void users_adopt(const char *host);
/* These pick a machine at random, and do nothing if there is none. */
void users_delete_machine(void);
void users_delete_ferrule_machine(void);
void users_move_machine_away(void);
void users_set_paused(bool paused);

void users_toggle_maintenance(const Server *server);
void users_delete_host(const Server *server);
void users_create_missing_hosts(void);
/* `ferrulectl release`, whatever the host is doing. */
void users_release(const Server *server);

/* Does what the conditions ask of a person: deletes a stale Node, replaces a machine that cannot have its host back,
 * and releases orphans. */
void users_follow_advice(void);
