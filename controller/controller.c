#include "controller/controller.h"

#include <sys/resource.h>
#include <systemd/sd-daemon.h>

#include "controller/endpoints.h"
#include "controller/enrollment/enrollment.h"
#include "controller/host/hosts.h"
#include "controller/host/profile_tally.h"
#include "controller/machine/machine_controller.h"
#include "controller/operation/operations.h"
#include "controller/options.h"
#include "controller/provider/provider.h"
#include "controller/remediation/remediations.h"
#include "controller/runtime/reconciler.h"
#include "controller/upgrade/extension.h"
#include "lib/api/names.h"
#include "lib/base/log.h"
#include "lib/base/program.h"
#include "lib/kube/leader.h"

/* The reconcilers. Each lives in a folder of its own, and meets the others only through the API. */
typedef struct Parts {
    Hosts *hosts;
    Operations *operations;
    ProfileTally *profile_tally;
    Remediations *remediations;
    MachineController *machine_controller;
    Provider *provider;
    Enrollment *enrollment;
    Extension *extension;
} Parts;

static void parts_start(Parts *parts, Manager *manager, const ControllerOptions *options) {
    parts->hosts = hosts_new(manager);
    parts->operations = operations_new(manager);
    parts->profile_tally = profile_tally_new(manager);
    parts->remediations = remediations_new(manager);
    parts->machine_controller = options->machine_controller ? machine_controller_new(manager) : NULL;
    parts->provider = provider_new(manager);
    parts->enrollment = enrollment_new(manager, options->max_pending_hosts);
    if (options->extension_address)
        parts->extension = extension_new(manager, options->extension_address, options->extension_host);
}

/* Before the manager is freed. */
static void parts_stop(Parts *parts) {
    extension_free(parts->extension);
    machine_controller_free(parts->machine_controller);
    provider_free(parts->provider);
    enrollment_free(parts->enrollment);
    operations_free(parts->operations);
    remediations_free(parts->remediations);
    profile_tally_free(parts->profile_tally);
    hosts_free(parts->hosts);
}

static void on_leadership(bool leading, void *userdata) {
    Manager *manager = userdata;
    reconcilers_set_leading(manager, leading);
    if (!leading) {
        log_error("lost the Lease " LEADER_LEASE ", so another controller may be leading: exiting");
        sd_event_exit(manager->loop, EXIT_FAILURE);
    }
}

static int serve(Manager *manager, const ControllerOptions *options, Error *error) {
    AUTO(endpoints_free) Endpoints *endpoints = NULL;
    int r = endpoints_new(manager, options, &endpoints, error);
    if (r < 0)
        return r;
    log_info("version %s, serving %s", PACKAGE_VERSION, kube_client_config(manager->client)->server);
    sd_notify(false, "READY=1");
    r = sd_event_loop(manager->loop);
    return r < 0 ? error_set_errno(error, r, "the event loop failed") : r;
}

static int run(const KubeConfig *config, const ControllerOptions *options, Error *error) {
    AUTO(sd_event_unref) sd_event *loop = NULL;
    int r = loop_new(&loop, error) ?: loop_exit_on_signals(loop, error);
    if (r < 0)
        return r;

    Manager *manager = manager_new(loop, config, &options->manager);
    Parts parts = {0};
    parts_start(&parts, manager, options);
    AUTO(leader_free) Leader *leader = NULL;
    if (options->leader_elect)
        leader = leader_new(loop, config, options->manager.client.field_manager, LEADER_LEASE, on_leadership, manager);
    else
        reconcilers_set_leading(manager, true);

    r = serve(manager, options, error);
    parts_stop(&parts);
    reconcilers_free(manager);
    manager_free(manager);
    if (leader)
        leader_resign(leader);
    return r;
}

/* Each workload cluster takes four. The usual soft limit is only for programs that use select(). */
static void allow_all_descriptors(void) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
}

int controller_main(int argc, char **argv) {
    program_init();
    allow_all_descriptors();
    Error error;
    AUTO(controller_options_clear) ControllerOptions options = {0};
    int r = controller_options_parse(&options, argc, argv, &error);
    if (r < 0)
        log_error("%s (see --help)", error.message);
    if (r <= 0)
        return r < 0 ? EXIT_USAGE : EXIT_SUCCESS;

    AUTO(kube_config_clear) KubeConfig config = {0};
    r = kube_config_load(options.kubeconfig, NULL, &config, &error);
    if (r >= 0 && !options.link_namespaces_given)
        string_list_add(&options.manager.link_namespaces, config.namespace);
    r = r ?: run(&config, &options, &error);
    if (r < 0)
        log_error("%s", error.message);
    return r == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
