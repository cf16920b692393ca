#include "controller/options.h"

#include <arpa/inet.h>
#include <stdio.h>

#include "controller/operator_flags.h"
#include "lib/base/flags.h"
#include "lib/base/log.h"
#include "lib/base/program.h"
#include "lib/base/text.h"

#define PROGRAM "ferrule-controller"
#define DEFAULT_MAX_PENDING_HOSTS 1000
#define LONGEST_TIMEOUT_SECONDS 600
#define DEBUG_VERBOSITY 4

static const Flag flags[] = {
    {"kubeconfig", 0, "FILE", "the cluster to serve (default: $KUBECONFIG, ~/.kube/config, then the pod's own)"},
    {"namespace", 0, "NAME", "handle only this namespace (default: all)"},
    {"watch-filter", 0, "VALUE", "handle only objects labelled cluster.x-k8s.io/watch-filter=VALUE"},
    {"link-namespaces", 0, "A,B", "whose free hosts may be linked to this cluster's Nodes (default: its own)"},
    {"leader-elect", 0, NULL, "act only while holding a Lease, so that several replicas can run"},
    {"machine-controller", 0, NULL, "also run Machines and Clusters, in place of Cluster API's own controllers"},
    {"health-addr", 0, "ADDRESS", "serve /healthz and /readyz on HOST:PORT (default: nowhere)"},
    {"metrics-addr", 0, "ADDRESS", "serve /metrics on HOST:PORT (default: nowhere)"},
    {"diagnostics-address", 0, "ADDRESS", "the same as --metrics-addr, which it overrides; 0 is nowhere"},
    {"metrics-bind-addr", 0, "ADDRESS", "the same as --diagnostics-address"},
    {"extension-addr", 0, "ADDRESS", "serve updates in place on HOST:PORT, once they are turned on (default: nowhere)"},
    {"extension-host", 0, "NAME", "the name or address by which Cluster API reaches that (default: the Service's)"},
    {"max-pending-hosts", 0, "N", "enroll no more into a namespace while this many are Pending (default: 1000)"},
    {"request-timeout", 0, "DURATION", "give up on a request after this long (default: 15s)"},
    {"v", 0, "LEVEL", "from 4 up, log every request (default: 0)"},
    {"help", 'h', NULL, "show this text"},
    {"version", 0, NULL, "show the version"},
    {0},
};

/* clusterctl's variables leave a flag empty to mean "not set". */
static const char *value_of(const CommandLine *line, const char *name) {
    const char *value = command_line_value(line, name);
    return text_is_empty(value) ? NULL : value;
}

static int check_namespace(const char *flag, const char *name, Error *error) {
    if (name && !text_is_dns_label(name))
        return error_set(error, EINVAL, "--%s: \"%s\" cannot be a namespace's name", flag, name);
    return 0;
}

static int check_host(const char *host, Error *error) {
    struct in6_addr address;
    if (host && !text_is_dns_subdomain(host) && inet_pton(AF_INET6, host, &address) != 1)
        return error_set(error, EINVAL, "--extension-host: \"%s\" is neither a host name nor an IP address", host);
    return 0;
}

static int parse_timeout(const char *value, Usec *ret, Error *error) {
    int64_t seconds = 0;
    if (value && (!clock_parse_duration(value, &seconds) || seconds < 1 || seconds > LONGEST_TIMEOUT_SECONDS))
        return error_set(error, EINVAL, "--request-timeout: \"%s\" is not a duration from 1s to %ds", value,
                         LONGEST_TIMEOUT_SECONDS);
    *ret = SECONDS(seconds);
    return 0;
}

static int parse_host_limit(const char *value, size_t *ret, Error *error) {
    int64_t count = DEFAULT_MAX_PENDING_HOSTS;
    if (value && (!text_parse_int(value, 10, &count) || count < 0))
        return error_set(error, EINVAL, "--max-pending-hosts: \"%s\" is not a number of hosts", value);
    *ret = (size_t)count;
    return 0;
}

static const char *metrics_address(const CommandLine *line) {
    const char *address =
        value_of(line, "diagnostics-address") ?: value_of(line, "metrics-bind-addr") ?: value_of(line, "metrics-addr");
    return streq(address, "0") ? NULL : address;
}

static int apply_verbosity(const char *value, Error *error) {
    int64_t level = 0;
    if (value && (!text_parse_int(value, 10, &level) || level < 0))
        return error_set(error, EINVAL, "--v: \"%s\" is not a level, such as 2", value);
    if (level >= DEBUG_VERBOSITY)
        log_add_debug_level();
    return 0;
}

static int read_options(ControllerOptions *options, const CommandLine *line, Error *error) {
    AUTO(string_list_clear) StringList link_values = command_line_values(line, "link-namespaces");
    AUTO(free) char *link_namespaces = string_list_join(&link_values, ",");
    *options = (ControllerOptions){
        .kubeconfig = value_of(line, "kubeconfig"),
        .health_address = value_of(line, "health-addr"),
        .metrics_address = metrics_address(line),
        .extension_address = value_of(line, "extension-addr"),
        .extension_host = value_of(line, "extension-host"),
        .leader_elect = command_line_has(line, "leader-elect"),
        .machine_controller = command_line_has(line, "machine-controller"),
        .link_namespaces_given = link_values.count > 0,
        .manager.namespace = value_of(line, "namespace"),
        .manager.watch_filter = value_of(line, "watch-filter"),
        .manager.link_namespaces = string_list_split(link_namespaces, ", "),
        .manager.client.field_manager = PROGRAM,
        .manager.client.strict = true,
    };
    int r = check_namespace("namespace", options->manager.namespace, error);
    FOR_EACH(name, &options->manager.link_namespaces)
        r = r ?: check_namespace("link-namespaces", *name, error);
    r = r ?: apply_verbosity(value_of(line, "v"), error);
    r = r ?: check_host(options->extension_host, error);
    r = r ?: parse_host_limit(value_of(line, "max-pending-hosts"), &options->max_pending_hosts, error);
    return r ?: parse_timeout(value_of(line, "request-timeout"), &options->manager.client.timeout, error);
}

int controller_options_parse(ControllerOptions *options, int argc, char **argv, Error *error) {
    AUTO(command_line_clear) CommandLine line = {0};
    int r = command_line_parse(&line, operator_flags_drop_ignored(argc, argv), argv, flags, NULL, error);
    if (r < 0)
        return r;
    if (command_line_has(&line, "help")) {
        puts("Usage: " PROGRAM
             " [OPTION...]\n\nLinks Ferrule's hosts to their Nodes, and serves them to Cluster API.\n");
        flags_print_help(flags);
        return 0;
    }
    if (command_line_has(&line, "version")) {
        program_print_version(PROGRAM);
        return 0;
    }
    if (line.arguments.count > 0)
        return error_set(error, EINVAL, "unexpected argument \"%s\"", line.arguments.items[0]);
    return read_options(options, &line, error) ?: 1;
}

void controller_options_clear(ControllerOptions *options) {
    string_list_clear(&options->manager.link_namespaces);
}
