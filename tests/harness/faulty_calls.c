/* Preloaded, it makes calls hang as a dying disk would, and kills the runner in the middle of its writes.
 *
 * While /run/hang-statvfs, /run/hang-fsync or /run/hang-sysfs exists, that call does not return. With a link
 * /run/kill-runner that points at a number, the runner removes the link and dies at that fsync. */
#include <dlfcn.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/statvfs.h>
#include <unistd.h>

#define REAL(function) ((typeof(function) *)dlsym(RTLD_NEXT, #function))

static bool is_runner;

__attribute__((constructor)) static void start(int argc, char **argv) {
    is_runner = argc > 1 && strcmp(argv[1], "--runner") == 0;
}

static void hang_while(const char *path) {
    while (access(path, F_OK) == 0)
        usleep(20000);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's are reserved names */
int statvfs(const char *restrict path, struct statvfs *restrict result) {
    hang_while("/run/hang-statvfs");
    return REAL(statvfs)(path, result);
}

int openat(int folder, const char *path, int flags, ...) {
    va_list arguments;
    va_start(arguments, flags);
    mode_t mode = flags & O_CREAT ? va_arg(arguments, mode_t) : 0;
    va_end(arguments);
    if (strcmp(path, "queue/rotational") == 0)
        hang_while("/run/hang-sysfs");
    return REAL(openat)(folder, path, flags, mode);
}

int fsync(int fd) {
    static long calls;
    char last[32] = "";
    if (is_runner && readlink("/run/kill-runner", last, sizeof last - 1) > 0 && ++calls == strtol(last, NULL, 10)) {
        unlink("/run/kill-runner");
        kill(getpid(), SIGKILL);
    }
    hang_while("/run/hang-fsync");
    return REAL(fsync)(fd);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
