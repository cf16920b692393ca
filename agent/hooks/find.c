#include <fnmatch.h>
#include <sys/stat.h>

#include "agent/hooks/hook.h"
#include "lib/base/file.h"
#include "lib/base/text.h"

#define SITE_HOOKS "/etc/ferrule/hooks"

const char *const hook_stage_names[] = {"inspect", "prepare", "release", "operation", "kubernetes", NULL};

bool hook_name_is_a_leftover(const char *name) {
    static const char *const patterns[] = {"*~", "#*#", "*.bak", "*.orig", "*.dpkg-*", "*.rpmnew", "*.rpmsave"};
    FOR_EACH_IN_ARRAY(pattern, patterns)
        if (fnmatch(*pattern, name, 0) == 0)
            return true;
    return false;
}

char *hook_key(const char *stage, const char *name) {
    return xasprintf("%s.d/%s", stage, name);
}

/* A link to /dev/null, an empty file or one that is not executable masks a hook. A broken link is reported. */
static void add_file(const char *path, StringMap *paths_by_name) {
    struct stat status;
    bool masks =
        stat(path, &status) == 0 && (!S_ISREG(status.st_mode) || status.st_size == 0 || !(status.st_mode & S_IXUSR));
    string_map_set(paths_by_name, basename(path), masks ? NULL : path);
}

static void add_profiles(const StringMap *profile_hooks, HookStage stage, StringMap *paths_by_name) {
    AUTO(free) char *prefix = hook_key(hook_stage_names[stage], "");
    FOR_EACH(hook, profile_hooks)
        if (text_after_prefix(hook->key, prefix))
            add_file(hook->value, paths_by_name);
}

static int add_folder(const char *top, HookStage stage, StringMap *paths_by_name, Error *error) {
    AUTO(free) char *here = top[0] == '/' ? NULL : must_allocate(getcwd(NULL, 0));
    AUTO(free) char *folder = xasprintf("%s%s%s/%s.d", here ?: "", here ? "/" : "", top, hook_stage_names[stage]);
    AUTO(string_list_clear) StringList names = {0};
    int r = file_list_folder(folder, &names, error);
    FOR_EACH(name, &names) {
        AUTO(free) char *path = xasprintf("%s/%s", folder, *name);
        if (!hook_name_is_a_leftover(*name))
            add_file(path, paths_by_name);
    }
    return r;
}

int hooks_find(const char *hooks_dir, const StringMap *profile_hooks, HookStage stage, StringList *out, Error *error) {
    AUTO(string_map_clear) StringMap paths = {0};
    int r = hooks_dir ? 0 : add_folder(SHIPPED_HOOKS, stage, &paths, error);
    if (profile_hooks)
        add_profiles(profile_hooks, stage, &paths);
    r = r ?: add_folder(hooks_dir ?: SITE_HOOKS, stage, &paths, error);
    if (r < 0)
        return error_wrap(error, r, "cannot list the hooks");
    FOR_EACH(pair, &paths)
        string_list_add(out, pair->value);
    return 0;
}
