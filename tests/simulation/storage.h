/* Histories in which each server has a data disk, and two MachineDeployments want the same hosts. */
#pragma once

#include "tests/simulation/server.h"

/* With `patient`, the history lasts until each reservation that serves nobody has ended. */
void storage_begin(bool patient);
bool storage_is_in_play(void);
void storage_clear(void);

/* Picks the MachineDeployment of a new machine, and adds what it wants of a host to its `spec`. */
const char *storage_plan_machine(json_t *spec);
/* As when the deployments are scaled to the Machines that they have, or deleted if they have none. */
void storage_settle_replicas(void);

/* Adds the server's disk to its report's status. */
void storage_report(const Server *server, json_t *status);
void storage_format(const Server *server, const char *machine);
void storage_wipe(const Server *server);

void storage_check_claim(const char *host, const json_t *assignment);
/* The objects no longer have all that was recorded about disks. */
void storage_note_lost_records(void);

/* Whether a machine without a host should have got this one. */
bool storage_host_suits(const json_t *host, const json_t *machine);
/* For a host whose phase is Reserved: what is wrong with that, or NULL. */
const char *storage_find_stranding(const json_t *host);
