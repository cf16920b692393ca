#include "agent/profiles/store.h"

#include "agent/hooks/hook.h"
#include "lib/base/encoding.h"
#include "lib/base/file.h"
#include "lib/base/stored.h"
#include "lib/base/text.h"
#include "lib/base/tree.h"

#define STORE_VERSION 1
#define STORE_FILE "profiles.json"
#define SCRIPTS_FOLDER "profile-hooks"

/* clang-format off */
DEFINE_SCHEMA(stored_profile_schema, StoredProfile,
    FIELD(StoredProfile, name, "name"),
    FIELD(StoredProfile, version, "version"),
    FIELD(StoredProfile, settings, "settings"),
    FIELD(StoredProfile, hooks, "hooks"));

DEFINE_SCHEMA(profile_store_schema, ProfileStore,
    FIELD_LIST(ProfileStore, profiles, "profiles", stored_profile_schema));
/* clang-format on */

int profile_store_read(const char *state_dir, ProfileStore *ret, Error *error) {
    AUTO(free) char *path = xasprintf("%s/" STORE_FILE, state_dir);
    AUTO(profile_store_clear) ProfileStore store = {0};
    int r = stored_read(path, STORE_VERSION, &profile_store_schema, &store, error);
    if (r < 0)
        return r == -ENOENT ? 0 : r;
    FOR_EACH(profile, &store.profiles)
        if (!profile->name || !profile->version)
            return error_set(error, EINVAL, "%s: a profile lacks its name or version", path);
    *ret = TAKE(store);
    return 0;
}

int profile_store_write(const char *state_dir, const ProfileStore *store, Error *error) {
    AUTO(free) char *path = xasprintf("%s/" STORE_FILE, state_dir);
    return stored_write(path, STORE_VERSION, &profile_store_schema, store, error);
}

const StoredProfile *profile_store_find(const ProfileStore *store, const char *name) {
    FOR_EACH(profile, &store->profiles)
        if (streq(profile->name, name))
            return profile;
    return NULL;
}

/* It ends in the hook's name, as the path of any hook does. */
static char *script_path(const char *state_dir, const char *key, const char *hash) {
    return xasprintf("%s/" SCRIPTS_FOLDER "/%s/%s", state_dir, hash, basename(key));
}

static int write_script(const char *path, const char *script, Error *error) {
    if (access(path, X_OK) == 0)
        return 0;
    int r = stored_write_script(path, script, error);
    if (r >= 0 && access(path, X_OK) < 0)
        return error_set(error, ENOEXEC, "%s cannot be run: mount its file system without noexec", path);
    return r;
}

int stored_profile_make(const char *state_dir, const char *name, const ProfileContent *content, StoredProfile *ret,
                        Error *error) {
    AUTO(stored_profile_clear) StoredProfile made = {
        .name = xstrdup(name),
        .version = xstrdup(profile_version(content).text),
        .settings = json_incref(content->settings),
    };
    FOR_EACH(hook, &content->hooks) {
        const char *script = hook->script ?: "";
        AUTO(free) char *key = hook_key(hook->stage, hook->name);
        AUTO(free) char *hash = sha256_hex(script, strlen(script));
        AUTO(free) char *path = script_path(state_dir, key, hash);
        int r = write_script(path, script, error);
        if (r < 0)
            return r;
        string_map_set(&made.hooks, key, hash);
    }
    *ret = TAKE(made);
    return 0;
}

bool stored_profile_has_its_scripts(const char *state_dir, const StoredProfile *profile) {
    FOR_EACH(hook, &profile->hooks) {
        AUTO(free) char *path = script_path(state_dir, hook->key, hook->value);
        if (access(path, X_OK) < 0)
            return false;
    }
    return true;
}

void stored_profile_add_hooks(const char *state_dir, const StoredProfile *profile, StringMap *paths) {
    FOR_EACH(hook, &profile->hooks) {
        AUTO(free) char *path = script_path(state_dir, hook->key, hook->value);
        string_map_set(paths, hook->key, path);
    }
}

static int remove_unless_listed(const TreeEntry *entry, void *paths, Error *error) {
    return string_list_contains(paths, entry->path) ? 0 : tree_entry_remove(entry, error);
}

int profile_store_tidy(const char *state_dir, const ProfileStore *store, Error *error) {
    AUTO(string_list_clear) StringList paths = {0};
    FOR_EACH(profile, &store->profiles)
        FOR_EACH(hook, &profile->hooks)
            string_list_take(&paths, script_path(state_dir, hook->key, hook->value));
    AUTO(free) char *folder = xasprintf("%s/" SCRIPTS_FOLDER, state_dir);
    return tree_walk(folder, remove_unless_listed, &paths, error);
}
