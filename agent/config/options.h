/* The agent's command line. */
#pragma once

#include "lib/base/error.h"

/* Borrows from `argv`. A string is NULL if its flag was not given, unless noted. */
typedef struct AgentOptions {
    const char *config;
    const char *kubeconfig;
    const char *name;
    const char *namespace;
    const char *state_dir; /* never NULL */
    const char *socket;    /* never NULL */
    const char *hooks_dir;
    bool check_config;
} AgentOptions;

/* 1 to go on; 0 if --help or --version has been answered. */
MUST_USE int agent_options_parse(AgentOptions *options, int argc, char **argv, Error *error);
