/* One look at the host, as an errand: all that the checks read from sysfs and from file systems. */
#pragma once

#include "agent/checks/probe.h"
#include "agent/checks/readings.h"

typedef struct Survey {
    /* What is asked. */
    HardwareSettings settings;
    char *state_dir;
    ScanParts parts; /* more are added if the readings call for it */
    bool with_readings;
    bool in_use;
    bool lacks_addresses;
    char *busy_disks; /* as last seen, and afterwards as they are */

    /* What was found. */
    char *failure; /* if set, nothing else counts */
    Inventory inventory;
    Readings readings;
    Programs programs;
    Usec cpu_time;
} Survey;

void survey_take(void *survey);
void survey_free(Survey *survey);
DEFINE_AUTO(Survey *, survey_free)
