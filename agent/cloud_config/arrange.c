#include "agent/cloud_config/arrange.h"

#include "agent/cloud_config/entries.h"
#include "lib/base/map.h"
#include "lib/base/text.h"

/* Each new folder is an entry of the undo log. */
#define MAX_FOLDERS 10000
#define MAX_FOLDER_BYTES (2 * 1024 * 1024)

/* `names` is a set of the users, groups and paths that exist only once the users are made. */
static void add_name(Map *names, const char *kind, const char *name) {
    AUTO(free) char *key = xasprintf("%s %s", kind, name ?: "");
    if (name && !streq(name, "root"))
        map_put(names, key, names);
}

static bool has_name(const Map *names, const char *kind, const char *name) {
    AUTO(free) char *key = xasprintf("%s %s", kind, name ?: "");
    return map_get(names, key);
}

static void add_names_of(Map *names, const UserStep *user) {
    add_name(names, "user", user->name);
    add_name(names, "group", user->name);
    add_name(names, "group", user->primary_group);
    FOR_EACH(group, &user->groups)
        add_name(names, "group", *group);
    AUTO(free) char *home = user->homedir ? cloud_config_normal_path(user->homedir) : xasprintf("/home/%s", user->name);
    if (!user->system && !user->no_create_home)
        add_name(names, "path", home);
}

static bool needs_name(const Map *names, const FileStep *file) {
    AUTO(free) char *path = xstrdup(file->path);
    for (char *slash; (slash = strrchr(path, '/')); *slash = '\0')
        if (has_name(names, "path", path))
            return true;
    return has_name(names, "user", file->user) || has_name(names, "group", file->group);
}

/* cloud-init adds a user's keys to a file that write_files has put there, so they must follow it. */
static void add_keys_again(BootstrapData *arranged) {
    for (size_t i = 0, count = arranged->steps.count; i < count; i++) {
        BootstrapStep *step = &arranged->steps.items[i];
        if (step->kind != STEP_USER || step->user.ssh_authorized_keys.count == 0)
            continue;
        UserStep keys = {xstrdup(step->user.name), .ssh_authorized_keys = TAKE(step->user.ssh_authorized_keys)};
        bootstrap_data_add_step(arranged, STEP_KEYS, xstrdup(step->name))->user = keys;
    }
}

/* KubeadmConfig has no "defer". Written in its turn, such a file would fail, or would leave the home to root. */
static void move_files_behind_users(BootstrapData *data) {
    AUTO(map_clear) Map names = {0};
    const BootstrapStep *last_user = NULL;
    FOR_EACH(step, &data->steps) {
        if (step->kind == STEP_USER) {
            add_names_of(&names, &step->user);
            last_user = step;
        }
    }
    BootstrapData arranged = {0};
    LIST_OF(BootstrapStep) waiting = {0};
    bool has_keys = false;
    FOR_EACH(step, &data->steps) {
        if (last_user && step < last_user && step->kind == STEP_FILE && needs_name(&names, &step->file)) {
            add_name(&names, "path", step->file.path); /* later writes to it keep their order */
            has_keys |= text_has_suffix(step->file.path, "/.ssh/authorized_keys");
            *LIST_APPEND(&waiting) = *step;
            continue;
        }
        *LIST_APPEND(&arranged.steps) = *step;
        if (step != last_user)
            continue;
        FOR_EACH(file, &waiting)
            *LIST_APPEND(&arranged.steps) = *file;
        if (has_keys)
            add_keys_again(&arranged);
    }
    free(waiting.items);
    free(data->steps.items);
    data->steps = arranged.steps;
}

static int check_folders(const char *source, const BootstrapData *data, Error *error) {
    AUTO(map_clear) Map files = {0};
    AUTO(map_clear) Map folders = {0};
    FOR_EACH(step, &data->steps)
        if (step->kind == STEP_FILE)
            map_put(&files, step->file.path, step->name);
    size_t bytes = 0;
    FOR_EACH(step, &data->steps) {
        AUTO(free) char *path =
            step->kind == STEP_MOUNT ? xasprintf("%s/", step->mount.target) : xstrdup(step->file.path);
        for (char *slash; path && (slash = strrchr(path, '/'));) {
            *slash = '\0';
            if (map_put(&folders, path, step->name))
                break;
            const char *file = map_get(&files, path);
            if (file)
                return error_set(error, EINVAL, "%s: %s needs a folder where %s is a file", source, step->name, file);
            bytes += strlen(path);
        }
        if (folders.count > MAX_FOLDERS || bytes > MAX_FOLDER_BYTES)
            return error_set(error, EFBIG, "%s: the paths pass the limit of %d folders, with %d bytes of names", source,
                             MAX_FOLDERS, MAX_FOLDER_BYTES);
    }
    return 0;
}

static int check_user_numbers(const char *source, const BootstrapData *data, Error *error) {
    AUTO(map_clear) Map owners = {0};
    FOR_EACH(step, &data->steps) {
        const char *other = step->user.uid ? map_put(&owners, step->user.uid, step->user.name) : NULL;
        if (other && !streq(other, step->user.name))
            return error_set(error, EINVAL, "%s: %s has the uid of an earlier user", source, step->name);
    }
    return 0;
}

static void note_hidden_files(BootstrapData *data) {
    FOR_EACH(step, &data->steps) {
        for (const BootstrapStep *file = data->steps.items; step->kind == STEP_MOUNT && file < step; file++) {
            if (file->kind != STEP_FILE || !path_is_within(file->file.path, step->mount.target))
                continue;
            string_list_take(&data->notes, xasprintf("as in cloud-init, %s hides %s, which is written before it",
                                                     step->name, file->name));
            break;
        }
    }
}

int cloud_config_arrange(const char *source, BootstrapData *data, Error *error) {
    move_files_behind_users(data);
    note_hidden_files(data);
    return check_folders(source, data, error) ?: check_user_numbers(source, data, error);
}
