#include "agent/work/job.h"

#include <fcntl.h>

#include "agent/work/record.h"
#include "lib/base/file.h"
#include "lib/base/stored.h"

#define JOB_VERSION 1

/* clang-format off */
DEFINE_SCHEMA(job_schema, Job,
    FIELD(Job, kind, "kind"),
    FIELD_STRUCT(Job, order, "order", work_order_schema),
    FIELD(Job, boot_id, "bootID"),
    FIELD_STRUCT(Job, variables, "variables", variables_schema),
    FIELD(Job, data, "data"),
    FIELD_STRUCT(Job, settings, "settings", bootstrap_settings_schema),
    FIELD(Job, hooks_dir, "hooksDir"),
    FIELD(Job, profile_hooks, "profileHooks"),
    FIELD_STRUCT(Job, hook_settings, "hookSettings", hook_settings_schema),
    FIELD(Job, inventory, "inventory"));
/* clang-format on */

const char *job_id(const Job *job) {
    return job->order.id ?: job->variables.assignment.id;
}

static char *job_path(const char *folder) {
    return xasprintf("%s/job", folder);
}

static int open_lock(const char *folder, int flags) {
    AUTO(free) char *path = xasprintf("%s/lock", folder);
    return open(path, flags | O_CLOEXEC, 0600);
}

int job_offer(const char *folder, const Job *job, Error *error) {
    AUTO(free) char *path = job_path(folder);
    return stored_write(path, JOB_VERSION, &job_schema, job, error);
}

bool job_is_offered(const char *folder) {
    AUTO(free) char *path = job_path(folder);
    return access(path, F_OK) == 0;
}

void job_withdraw(const char *folder) {
    AUTO(free) char *path = job_path(folder);
    if (access(path, F_OK) == 0) /* on a frozen file system even a removal of nothing waits */
        unlink(path);
}

/* A POSIX lock, because it names its holder, and because what the runner starts does not inherit it. */
bool job_find_runner(const char *folder, pid_t *ret_pid) {
    AUTO(close) int fd = open_lock(folder, O_RDONLY);
    struct flock lock = {.l_type = F_WRLCK};
    bool held = fd >= 0 && fcntl(fd, F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
    *ret_pid = held && lock.l_pid > 0 ? lock.l_pid : 0;
    return held;
}

int job_lock(const char *folder, Error *error) {
    AUTO(close) int fd = open_lock(folder, O_RDWR | O_CREAT);
    if (fd < 0 || fcntl(fd, F_SETLKW, &(struct flock){.l_type = F_WRLCK}) < 0)
        return error_set_errno(error, errno, "cannot lock %s", folder);
    return TAKE_FD(fd);
}

int job_take(const char *folder, Job *ret, Error *error) {
    AUTO(free) char *path = job_path(folder);
    int r = stored_read(path, JOB_VERSION, &job_schema, ret, error);
    job_withdraw(folder);
    if (r >= 0 && !record_id_is_valid(job_id(ret)))
        return error_set(error, EINVAL, "%s: the job is incomplete", path);
    return r;
}
