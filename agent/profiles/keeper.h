/* Keeps the daemon's settings and hooks as the host's own files and its profiles say. docs/profiles.md has the rules.
 */
#pragma once

#include "agent/config/config.h"
#include "lib/api/host.h"
#include "lib/api/report.h"

/* All that is pointed to must outlive the keeper. */
typedef struct ProfileKeeperOptions {
    const char *config_path; /* NULL for the usual one */
    const char *state_dir;
    AgentConfig *config; /* the keeper replaces what it holds */
    /* These are called from the loop, never from a call below. */
    TimerCallback reconfigured;          /* a profile has changed `config`, or the hooks */
    bool (*is_checking)(void *userdata); /* whether the checks have yet to show that */
    TimerCallback changed;               /* what profile_keeper_describe() says */
    void *userdata;
} ProfileKeeperOptions;

typedef struct ProfileKeeper ProfileKeeper;

/* Reads the stored profiles. They are in force after the first reload. */
ProfileKeeper *profile_keeper_new(sd_event *loop, const ProfileKeeperOptions *options);
void profile_keeper_free(ProfileKeeper *keeper);

/* Reads the host's own files again. On failure nothing changes. */
MUST_USE int profile_keeper_reload(ProfileKeeper *keeper, Error *error);
/* As worker_set_host(). A host that cannot be seen, or has lost its status, keeps the profiles that it has. */
void profile_keeper_set_host(ProfileKeeper *keeper, const Host *host, KubeClient *client);

/* For hooks_find(). The address stays the same. */
const StringMap *profile_keeper_hooks(const ProfileKeeper *keeper);
/* Adds the results and the capability. */
void profile_keeper_describe(const ProfileKeeper *keeper, ReportStatus *report);
