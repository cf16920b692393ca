#include "agent/work/kubernetes_hooks.h"

#include "lib/base/text.h"

char *kubernetes_hook_find(const Job *job, const char *name) {
    AUTO(string_list_clear) StringList paths = {0};
    if (hooks_find(job->hooks_dir, &job->profile_hooks, HOOK_KUBERNETES, &paths, NULL) >= 0)
        FOR_EACH(path, &paths)
            if (streq(basename(*path), name))
                return xstrdup(*path);
    return NULL;
}

int kubernetes_hook_run(const Run *run, const char *path, RecordStage stage, Reason if_failed, Error *error) {
    int r = run_save(run, stage, (WorkResult){.step = run_hook_step(HOOK_KUBERNETES, path)}, error);
    r = r ?: run_hook(run, HOOK_KUBERNETES, path, if_failed, error);
    return r < 0 ? r : r != HOOK_FAILED;
}
