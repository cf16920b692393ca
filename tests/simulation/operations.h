/* Rolling reboots: what people order, the model of the work on a server, and what must hold of both. */
#pragma once

#include "tests/simulation/server.h"
#include "tests/simulation/store.h"

void operations_clear(void);

/* These pick at random, and do nothing if there is nothing to pick. */
void operations_add(void);
void operations_toggle_suspension(void);
void operations_delete_or_apply_again(void);
void operations_cordon_by_hand(void);
/* The controller has lost a host's turn with its FerruleHost. */
void operations_note_lost_host(void);

/* Borrows from the model. */
Records operations_records(const Server *server, const char *id);
/* The runner, on an order to reboot. */
void operations_run(Server *server, const char *id);

/* What keeps an object from being settled, or NULL. */
const char *operations_find_fault(const Stored *stored);
