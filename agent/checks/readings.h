/* The state of the running system that checks look at, beyond the inventory. */
#pragma once

#include "agent/checks/settings.h"
#include "agent/leftovers/traces.h"

typedef struct Readings {
    OptionalBool clock_synchronized;
    char *disk_path; /* the folder nearest to the kubelet's that exists; NULL if it cannot be measured */
    int64_t disk_free_bytes;
    int64_t disk_total_bytes;
    bool images_are_apart; /* on another file system than that */
    char *state_fault;     /* why nothing can be written in the state folder, or NULL */
    StringList swap_devices;
    int64_t cgroup_version; /* 0 for none */
    StringList cgroup_controllers;
    StringList missing_modules; /* neither loaded, built in nor installed */
    StringMap sysctls;          /* those of the settings that exist */
    StringList enabled_runtimes;
    Traces traces; /* not looked for on a host that is in use */
} Readings;
DECLARE_SCHEMA(readings, Readings)

Readings readings_take(const CheckSettings *settings, const char *state_dir, bool in_use);
