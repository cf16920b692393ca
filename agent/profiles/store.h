/* Profiles in the state folder. Each script is a file under its own hash, and is written first; one write of
 * profiles.json then changes everything. So a stage that has begun keeps the hooks that it began with. */
#pragma once

#include "lib/api/profile.h"

typedef struct StoredProfile {
    char *name;
    char *version;
    json_t *settings;
    StringMap hooks; /* by hook_key(), the hash of each script */
} StoredProfile;
DECLARE_SCHEMA(stored_profile, StoredProfile)

typedef struct ProfileStore {
    LIST_OF(StoredProfile) profiles; /* in name order */
} ProfileStore;
DECLARE_SCHEMA(profile_store, ProfileStore)

/* Without the file it is empty, as it is on failure. */
MUST_USE int profile_store_read(const char *state_dir, ProfileStore *ret, Error *error);
MUST_USE int profile_store_write(const char *state_dir, const ProfileStore *store, Error *error);
const StoredProfile *profile_store_find(const ProfileStore *store, const char *name);
/* Removes the scripts that `store` does not name. */
MUST_USE int profile_store_tidy(const char *state_dir, const ProfileStore *store, Error *error);

/* Writes the scripts of a valid profile. -ENOEXEC if the folder lets nothing run. */
MUST_USE int stored_profile_make(const char *state_dir, const char *name, const ProfileContent *content,
                                 StoredProfile *ret, Error *error);
bool stored_profile_has_its_scripts(const char *state_dir, const StoredProfile *profile);
/* Sets the path of each of its hooks, by hook_key(). */
void stored_profile_add_hooks(const char *state_dir, const StoredProfile *profile, StringMap *paths);
