/* The controller's command line. */
#pragma once

#include "controller/runtime/manager.h"

typedef struct ControllerOptions {
    const char *kubeconfig;
    const char *health_address;
    const char *metrics_address;
    const char *extension_address;
    const char *extension_host;
    size_t max_pending_hosts;
    bool leader_elect;
    bool machine_controller;
    bool link_namespaces_given;
    ManagerOptions manager;
} ControllerOptions;

/* 1 to go on; 0 if --help or --version has been answered. The options borrow from `argv`. */
MUST_USE int controller_options_parse(ControllerOptions *options, int argc, char **argv, Error *error);
void controller_options_clear(ControllerOptions *options);
DEFINE_AUTO_CLEAR(ControllerOptions, controller_options_clear)
