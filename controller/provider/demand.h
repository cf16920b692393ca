/* Everything that decides which hosts fit a machine. It borrows what it points to. */
#pragma once

#include "lib/api/ferrule_cluster.h"
#include "lib/api/ferrule_machine.h"
#include "lib/base/map.h"

typedef struct Demand {
    const FerruleMachineSpec *spec;
    const FerruleClusterSpec *cluster; /* may be &no_ferrule_cluster, but not NULL */
    const char *failure_domain;
    const char *endpoint; /* the control plane's address, which may float between hosts */
    Map *lun_hosts;       /* how many hosts see each SAN volume; may be NULL */
    const char *group;    /* NULL for one that no host is reserved for, and no disk kept */
    bool control_plane;
    Timestamp now;
} Demand;

extern const FerruleClusterSpec no_ferrule_cluster;

/* Fails for a demand that no host could meet: an unknown network, a bad quantity, a name used twice. */
MUST_USE int demand_validate(const Demand *demand, Error *error);
/* Equal for machines that ask for the same; allocated. */
char *demand_key(const Demand *demand);
/* A demand that owns what it points to, but for `lun_hosts`. */
Demand demand_copy(const Demand *demand);
void demand_clear_copy(Demand *copy);

/* The name in the spec; else a port's network, or "port0", "disk0" and so on by position. Allocated. */
char *demand_port_name(const Demand *demand, const PortIntent *port);
char *demand_disk_name(const Demand *demand, const DiskIntent *disk);

/* 0 for a quantity that is NULL, and -1 for a bad one. */
int64_t quantity_bytes(const json_t *quantity);
