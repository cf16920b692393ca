/* The hosts that a command is for: by name, by --selector, or --all. */
#pragma once

#include "cli/common/command.h"
#include "lib/api/host.h"
#include "lib/kube/selector.h"

/* clang-format off */
#define TARGET_FLAGS \
    {"selector", 'l', "SELECTOR", "the approved hosts with these labels, such as rack=1,role!=gpu"}, \
    {"all", 0, NULL, "every approved host of the namespace"}
/* clang-format on */

typedef struct Targets {
    StringList names;
    LabelSelector *selector; /* NULL with names */
    LIST_OF(Host) hosts;     /* once they are found */
} Targets;

/* From the command line, whose arguments are all hosts. */
MUST_USE int targets_parse(Targets *targets, Cli *cli, Error *error);
/* -ENOENT if a name does not exist, or if nothing is selected. */
MUST_USE int targets_find(Targets *targets, const Cli *cli, Error *error);
/* Replaces a selector with the names that it has found. */
void targets_pin(Targets *targets);
/* A scope that holds them all, and borrows from both. */
KubeScope targets_scope(const Targets *targets, const Cli *cli);

void targets_clear(Targets *targets);
DEFINE_AUTO_CLEAR(Targets, targets_clear)
