/* Ways to take away something that the product relies on, to show that the simulation notices. */
#pragma once

typedef enum Sabotage {
    SABOTAGE_NONE,
    SABOTAGE_RESOURCE_VERSIONS, /* a stale write is accepted */
    SABOTAGE_RECORDS,           /* a bootstrap that has ended loses its run-once record */
    SABOTAGE_BOOT_IDS,          /* all servers have the same one */
    SABOTAGE_DRAIN,             /* a Machine says that it has drained its Node before it has */
    SABOTAGE_RESTARTS,          /* a host that is switched off stays off */
    SABOTAGE_EARLY_SUCCESS,     /* an agent says that a reboot is done before it is */
    SABOTAGE_ORDER_RECORDS,     /* an operation that has ended loses its run-once record */
    SABOTAGE_KEPT_DISKS,        /* the store drops a host's spec.keptDisks */
    SABOTAGE_REPLICAS,          /* a MachineDeployment wants a Machine that it never makes */
} Sabotage;

extern Sabotage sabotage;
extern const char *const sabotage_names[];
