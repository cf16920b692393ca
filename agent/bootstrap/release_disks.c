#include "agent/bootstrap/release_disks.h"

#include <unistd.h>

#include "agent/disks/wipe.h"
#include "lib/base/stored.h"

/* A release is tried until it succeeds, and one bad disk must not have the others erased again and again. */
static char *erased_mark(const Run *run, const ResolvedDisk *disk) {
    return xasprintf("%s/erased-%td", run->folder, disk - run->job->variables.assignment.disks.items);
}

int release_disks(Run *run, Error *error) {
    WipeTargets targets = {0};
    FOR_EACH(disk, &run->job->variables.assignment.disks) {
        AUTO(free) char *mark = erased_mark(run, disk);
        if (release_destroys(run->job->variables.assignment.release, disk))
            *LIST_APPEND(&targets) =
                (WipeTarget){disk, disk->on_release == DISK_RELEASE_ERASE && access(mark, F_OK) < 0};
    }
    int r = targets.count > 0 ? disks_wipe(run, &targets, RECORD_RELEASING, error) : 0;
    FOR_EACH(target, &targets) {
        AUTO(free) char *mark = erased_mark(run, target->chosen);
        Error cause;
        if (target->erase && target->is_zeroed && stored_write_text(mark, "", &cause) < 0)
            run_log(run, "%s", cause.message);
    }
    free(targets.items);
    if (r == -ECANCELED) /* it goes on after the next boot */
        return 0;
    return r < 0 ? run_save_error(run, REASON_WipeFailed, STEP_WIPE, error) : 1;
}
