#include "agent/hardware/survey.h"

#include <time.h>

#include "agent/inventory/disk_use.h"
#include "lib/base/errand.h"
#include "lib/base/file.h"
#include "lib/base/text.h"

static Usec cpu_time(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return SECONDS(now.tv_sec) + (Usec)now.tv_nsec / 1000;
}

/* Mounts and installed programs send no event that is worth listening to, so they are looked at with the checks. */
static void take_readings(Survey *survey) {
    errand_describe("reading the table of mounts");
    AUTO(string_list_clear) StringList busy = disk_use_list_busy();
    AUTO(free) char *busy_disks = string_list_join(&busy, " ");
    if (!streq(busy_disks, survey->busy_disks))
        survey->parts |= SCAN_DISKS;
    string_take(&survey->busy_disks, TAKE(busy_disks));
    if (survey->lacks_addresses) /* a default route can come after its address */
        survey->parts |= SCAN_NETWORK;
    survey->parts |= SCAN_OS | SCAN_MEMORY_ERRORS;

    survey->readings = readings_take(&survey->settings.checks, survey->state_dir, survey->in_use);
    errand_describe("looking for the kubelet and the container runtime");
    survey->programs = programs_find();
}

void survey_take(void *userdata) {
    Survey *survey = userdata;
    Usec start = cpu_time();
    int r = file_check_resources();
    if (r >= 0 && survey->with_readings)
        take_readings(survey);
    if (r >= 0)
        inventory_scan(&survey->inventory, survey->parts, &survey->settings.inventory);
    r = r ?: file_check_resources();
    survey->failure = r < 0 ? xasprintf("the agent cannot read the host: %s", strerror(-r)) : NULL;
    survey->cpu_time = cpu_time() - start;
}

void survey_free(Survey *survey) {
    if (!survey)
        return;
    hardware_settings_clear(&survey->settings);
    free(survey->state_dir);
    free(survey->busy_disks);
    free(survey->failure);
    inventory_clear(&survey->inventory);
    readings_clear(&survey->readings);
    programs_clear(&survey->programs);
    free(survey);
}
