#include "agent/config/options.h"

#include <stdio.h>

#include "lib/api/host.h"
#include "lib/base/flags.h"
#include "lib/base/paths.h"
#include "lib/base/program.h"
#include "lib/base/text.h"

static const Flag flags[] = {
    {"config", 0, "FILE", "the configuration, with agent.d beside it (default: " PATH_CONFIGURATION ")"},
    {"check-config", 0, NULL, "check the configuration and the kubeconfig, and exit"},
    {"kubeconfig", 0, "FILE", "an enrollment kubeconfig or a credential (default: " PATH_KUBECONFIG ")"},
    {"name", 0, "NAME", "the FerruleHost's name (default: the host name, pinned at enrollment)"},
    {"namespace", 0, "NAME", "the FerruleHost's namespace (default: the kubeconfig's)"},
    {"state-dir", 0, "DIR", "where the key and records are kept (default: " PATH_STATE ")"},
    {"socket", 0, "PATH", "the status socket, unless systemd passes it (default: " PATH_STATUS_SOCKET ")"},
    {"hooks-dir", 0, "DIR", "run the hooks from this folder alone"},
    {"help", 'h', NULL, "show this text"},
    {"version", 0, NULL, "show the version"},
    {0},
};

int agent_options_parse(AgentOptions *options, int argc, char **argv, Error *error) {
    AUTO(command_line_clear) CommandLine line = {0};
    int r = command_line_parse(&line, argc, argv, flags, NULL, error);
    if (r < 0)
        return r;
    if (command_line_has(&line, "help")) {
        printf("Usage: ferrule-agent [OPTION...]\n\n"
               "Reports this host's hardware, readiness and Node to a Ferrule controller, and runs its bootstrap.\n\n");
        flags_print_help(flags);
        return 0;
    }
    if (command_line_has(&line, "version")) {
        program_print_version("ferrule-agent");
        return 0;
    }
    if (line.arguments.count > 0)
        return error_set(error, EINVAL, "unexpected argument \"%s\"", line.arguments.items[0]);
    FOR_EACH(use, &line.flags)
        if (use->value && !use->value[0])
            return error_set(error, EINVAL, "--%s needs a value", use->flag->name);

    *options = (AgentOptions){
        .config = command_line_value(&line, "config"),
        .kubeconfig = command_line_value(&line, "kubeconfig"),
        .name = command_line_value(&line, "name"),
        .namespace = command_line_value(&line, "namespace"),
        .state_dir = command_line_value(&line, "state-dir") ?: PATH_STATE,
        .socket = command_line_value(&line, "socket") ?: PATH_STATUS_SOCKET,
        .hooks_dir = command_line_value(&line, "hooks-dir"),
        .check_config = command_line_has(&line, "check-config"),
    };
    if (options->name && !host_name_is_valid(options->name))
        return error_set(error, EINVAL, "--name: \"%s\" is not " HOST_NAME_RULE, options->name);
    if (options->namespace && !text_is_dns_label(options->namespace))
        return error_set(error, EINVAL, "--namespace: \"%s\" cannot be a namespace's name", options->namespace);
    return 1;
}
