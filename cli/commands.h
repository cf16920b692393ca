/* The commands, in the order of --help. The row X(name) stands for `const Command name_command`. */
#pragma once

#include "cli/common/command.h"

/* clang-format off */
#define FOR_EACH_COMMAND(X) \
    /* On a host */ \
    X(inspect) \
    X(check) \
    X(status) \
    X(wait) \
    X(enroll) \
    X(reset_identity) \
    X(bootstrap) \
    /* For a fleet */ \
    X(token_create) \
    X(token_list) \
    X(token_delete) \
    X(approve) \
    X(accept) \
    X(hosts) \
    X(explain) \
    X(adopt) \
    X(release) \
    /* Work on hosts */ \
    X(logs) \
    X(reboot) \
    X(run) \
    X(reset) \
    X(wipe) \
    X(redirect) \
    X(maintenance_start) \
    X(maintenance_end) \
    X(operations) \
    /* Others */ \
    X(completion) \
    /* The end */
/* clang-format on */

#define DECLARE_COMMAND(name) extern const Command name##_command;
FOR_EACH_COMMAND(DECLARE_COMMAND)
