/* One pass over a host's orders: it fetches and validates each profile that is new, and makes the next store. */
#pragma once

#include "agent/profiles/store.h"
#include "lib/kube/client.h"

/* All is borrowed, and must stay as it is until the round has ended or is freed. */
typedef struct RoundInput {
    KubeClient *client;
    const char *namespace;
    const ProfileOrderList *orders;
    const char *state_dir;
    const ProfileStore *store;
    const ProfileResultList *problems; /* of the round before: what it refused is not fetched again */
    bool provisioning;
} RoundInput;

typedef struct RoundResult {
    ProfileStore store;         /* of each ordered profile, its last good version */
    ProfileResultList problems; /* for each that is not as ordered; one with no refused version may pass */
} RoundResult;

typedef struct Round Round;
/* Called once, from the loop. It may take from the result, and free the round. */
typedef void (*RoundDone)(RoundResult *result, void *userdata);

Round *round_start(const RoundInput *input, RoundDone done, void *userdata);
void round_free(Round *round);

const ProfileResult *profile_problems_find(const ProfileResultList *problems, const char *name);
/* `refused_version` may be NULL. The message is cleaned and cut. */
void profile_problems_add(ProfileResultList *problems, const char *name, const char *refused_version,
                          const char *message);
