#include "controller/operator_flags.h"

#include <fnmatch.h>

#include "lib/base/list.h"
#include "lib/base/log.h"

/* It always joins a value with "=". */
static const char *const ignored[] = {
    "--feature-gates=*",
    "--insecure-diagnostics=*",
    "--leader-elect-lease-duration=*",
    "--leader-elect-renew-deadline=*",
    "--leader-elect-retry-period=*",
    "--leader-election-id=*",
    "--max-concurrent-reconciles=*",
    "--profiler-address=*",
    "--sync-period=*",
    "--webhook-cert-dir=*",
    "--webhook-host=*",
    "--webhook-port=*",
    "--*-concurrency=*",
};

static bool is_ignored(const char *word) {
    FOR_EACH_IN_ARRAY(pattern, ignored)
        if (fnmatch(*pattern, word, 0) == 0)
            return true;
    return false;
}

int operator_flags_drop_ignored(int argc, char **argv) {
    int left = 0;
    for (int i = 0; i < argc; i++) {
        if (is_ignored(argv[i]))
            log_info("%s has no effect on Ferrule", argv[i]);
        else
            argv[left++] = argv[i];
    }
    return left;
}
