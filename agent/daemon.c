#include "agent/daemon.h"

#include <malloc.h>
#include <signal.h>
#include <stdio.h>
#include <systemd/sd-daemon.h>

#include "agent/announce.h"
#include "agent/cluster/kubeconfig.h"
#include "agent/cluster/redirect.h"
#include "agent/exec/relay.h"
#include "agent/hardware/hardware.h"
#include "agent/host/file_watch.h"
#include "agent/host/node_name.h"
#include "agent/open_state.h"
#include "agent/orders/kinds.h"
#include "agent/orders/worker.h"
#include "agent/profiles/keeper.h"
#include "agent/status_socket.h"
#include "agent/work/runner.h"
#include "lib/base/file.h"
#include "lib/base/log.h"
#include "lib/base/program.h"
#include "lib/base/stored.h"
#include "lib/base/text.h"

#define MAX_ID_BYTES 128

typedef struct Daemon {
    AgentOptions options;
    AgentConfig config;
    char *config_error; /* these two are from the latest reload, which then changed nothing */
    char *kubeconfig_error;
    char *boot_id;
    char *machine_id;
    KubeletEvidence kubelet;
    NodeIdentity node;
    HostFacts facts;
    char *announced; /* the latest status line */

    sd_event *loop;
    int state_lock;
    IdentityStore identity;
    Systemd *systemd;
    Executor executor;
    ProfileKeeper *profiles;
    Hardware *hardware;
    Worker *worker;
    Uplink *uplink;
    Redirect *redirect;
    StatusSocket *socket;
    FileWatch *kubelet_watch;
    FileWatch *kubeconfig_watch;
    sd_event_source *reload_signal;
} Daemon;

static const Inventory *get_inventory(void *userdata) {
    const Daemon *daemon = userdata;
    return &hardware_state(daemon->hardware)->inventory;
}

static const KubeClient *get_client(void *userdata) {
    const Daemon *daemon = userdata;
    return uplink_client(daemon->uplink);
}

static void fill_report(const Daemon *daemon, ReportStatus *report) {
    const HardwareState *hardware = hardware_state(daemon->hardware);
    const ReportStatus borrowed = {
        .ready = hardware->ready,
        .checks = hardware->checks,
        .node = daemon->node,
        .boot_id = daemon->boot_id,
        .machine_id = daemon->machine_id,
        .addresses = hardware->inventory.addresses,
        .hardware_hash = hardware->hash,
    };
    schema_copy(&report_status_schema, &borrowed, report);
    report->agent_version = xstrdup(PACKAGE_VERSION);
    redirect_describe(daemon->redirect, report);
    worker_describe(daemon->worker, report);
    profile_keeper_describe(daemon->profiles, report);
}

static json_t *build_report(void *userdata) {
    AUTO(report_status_clear) ReportStatus report = {0};
    fill_report(userdata, &report);
    json_t *status = schema_encode(&report_status_schema, &report);
    json_object_set_new(status, "inventory", schema_encode(&inventory_schema, get_inventory(userdata)));
    return status;
}

static void describe(AgentStatus *status, void *userdata) {
    const Daemon *daemon = userdata;
    fill_report(daemon, &status->report);
    uplink_describe(daemon->uplink, status);
    status->connection.kubeconfig = kubeconfig_path(daemon->options.kubeconfig);
    status->configuration_error = xstrdup(daemon->config_error ?: daemon->kubeconfig_error);
}

/* Passes what each part knows on to those that depend on it. */
static void share_facts(Daemon *daemon) {
    AUTO(agent_status_clear) AgentStatus status = {0};
    uplink_describe(daemon->uplink, &status);
    node_identity_clear(&daemon->node);
    daemon->node = node_name_choose(daemon->config.node_name, &daemon->kubelet, get_inventory(daemon)->os.hostname);

    HostFacts *facts = &daemon->facts;
    string_set(&facts->name, status.name);
    string_set(&facts->pinned_hostname, daemon->identity.stored.hostname);
    /* The report that says Released frees the host, so it must already have been checked as a free one. */
    facts->assigned =
        (facts->assignment && !worker_has_released(daemon->worker)) || worker_held_assignment(daemon->worker);
    facts->joined = daemon->node.joined;
    facts->clock_skew_seconds = status.connection.clock_skew_seconds;
    hardware_set_facts(daemon->hardware, facts);
}

/* Whatever has changed, this is the answer. */
static void refresh(void *userdata) {
    Daemon *daemon = userdata;
    share_facts(daemon);
    uplink_refresh(daemon->uplink);
    redirect_refresh(daemon->redirect, worker_held_assignment(daemon->worker));
    AUTO(agent_status_clear) AgentStatus status = {0};
    describe(&status, daemon);
    announce_status(&status, &daemon->announced);
}

static void on_host(const Host *host, KubeClient *client, void *userdata) {
    Daemon *daemon = userdata;
    profile_keeper_set_host(daemon->profiles, host, client);
    worker_set_host(daemon->worker, host, client);
    /* A host that cannot be seen keeps the orders that it had. */
    if (!host)
        return;
    const HostFacts borrowed = {
        .ignore_checks = host->spec.ignore_checks,
        .accepted_hardware = host->spec.accepted_hardware,
        .assignment = host->spec.assignment,
    };
    host_facts_clear(&daemon->facts);
    schema_copy(&host_facts_schema, &borrowed, &daemon->facts);
}

static void read_local_files(Daemon *daemon) {
    if (!file_watch_can_read(daemon->kubelet_watch))
        return;
    int r = file_check_resources();
    KubeletEvidence kubelet = kubelet_evidence_read();
    AUTO(free) char *machine_id = file_read_trimmed("/etc/machine-id");
    if (r < 0 || file_check_resources() < 0) { /* a Node must not look like a free host for that */
        kubelet_evidence_clear(&kubelet);
        return;
    }
    kubelet_evidence_clear(&daemon->kubelet);
    daemon->kubelet = kubelet;
    string_take(&daemon->machine_id, text_clean_line(machine_id, MAX_ID_BYTES));
}

static void on_kubelet_files(void *userdata) {
    read_local_files(userdata);
    refresh(userdata);
}

/* Work changes the host, and no report may pair its end with what was seen before it. */
static void on_work(bool has_ended, void *userdata) {
    Daemon *daemon = userdata;
    if (has_ended)
        hardware_refresh(daemon->hardware);
    on_kubelet_files(daemon);
}

static int take_redirect(const KubeConfig *next, void *userdata, Error *error) {
    const Daemon *daemon = userdata;
    return redirect_set(daemon->redirect, next, error);
}

static void note_reload(char **problem, int result, const Error *error) {
    if (result < 0 && !streq(*problem, error->message))
        log_error("keeping the earlier settings: %s", error->message);
    string_take(problem, result < 0 ? text_clean_line(error->message, sizeof error->message) : NULL);
}

static void reload_kubeconfig(void *userdata) {
    Daemon *daemon = userdata;
    Error error;
    AUTO(kube_config_clear) KubeConfig kubeconfig = {0};
    int r = kubeconfig_load(daemon->options.kubeconfig, &daemon->identity.stored, &kubeconfig, &error);
    note_reload(&daemon->kubeconfig_error, r, &error);
    if (r < 0)
        return;
    redirect_note_file(daemon->redirect);
    uplink_set_kubeconfig(daemon->uplink, &kubeconfig);
    refresh(daemon);
}

static void on_profiles(void *userdata) {
    Daemon *daemon = userdata;
    hardware_set_settings(daemon->hardware, &daemon->config.hardware);
    uplink_reload(daemon->uplink);
    refresh(daemon);
}

static bool is_checking(void *userdata) {
    return hardware_is_busy(((const Daemon *)userdata)->hardware);
}

static int on_reload_signal(UNUSED sd_event_source *source, UNUSED const struct signalfd_siginfo *info,
                            void *userdata) {
    Daemon *daemon = userdata;
    sd_notifyf(false, "RELOADING=1\nMONOTONIC_USEC=%ju", (uintmax_t)clock_monotonic());
    Error error;
    int r = profile_keeper_reload(daemon->profiles, &error);
    note_reload(&daemon->config_error, r, &error);
    if (r >= 0) {
        hardware_set_settings(daemon->hardware, &daemon->config.hardware);
        log_info("reloaded the configuration");
    }
    reload_kubeconfig(daemon);
    uplink_reload(daemon->uplink);
    on_kubelet_files(daemon);
    sd_notify(false, "READY=1");
    return 0;
}

static void watch_files(Daemon *daemon) {
    AUTO(string_list_clear) StringList kubelet = kubelet_evidence_paths(), kubeconfig = {0};
    string_list_take(&kubeconfig, kubeconfig_path(daemon->options.kubeconfig));
    daemon->kubelet_watch =
        file_watch_new(daemon->loop, "reading the kubelet's files", &kubelet, on_kubelet_files, daemon);
    daemon->kubeconfig_watch =
        file_watch_new(daemon->loop, "reading the kubeconfig", &kubeconfig, reload_kubeconfig, daemon);
}

static int load_profiles(Daemon *daemon, Error *error) {
    const ProfileKeeperOptions options = {
        daemon->options.config, daemon->options.state_dir, &daemon->config, on_profiles, is_checking, refresh, daemon,
    };
    daemon->profiles = profile_keeper_new(daemon->loop, &options);
    return profile_keeper_reload(daemon->profiles, error);
}

static void start_parts(Daemon *daemon, const KubeConfig *kubeconfig) {
    daemon->boot_id = file_read_trimmed("/proc/sys/kernel/random/boot_id") ?: xstrdup("");
    read_local_files(daemon);
    daemon->facts.joined = daemon->kubelet.certificate_name;
    daemon->systemd = systemd_new(daemon->loop);
    daemon->executor = executor_choose(daemon->loop, daemon->systemd);
    const HardwareOptions hardware = {
        .settings = &daemon->config.hardware,
        .facts = &daemon->facts,
        .state_dir = daemon->options.state_dir,
        .hooks_dir = daemon->options.hooks_dir,
        .profile_hooks = profile_keeper_hooks(daemon->profiles),
        .systemd = daemon->systemd,
        .executor = &daemon->executor,
        .changed = refresh,
        .userdata = daemon,
    };
    daemon->hardware = hardware_new(daemon->loop, &hardware);
    const WorkerOptions worker = {
        .settings = &daemon->config.work,
        .hook_settings = &daemon->config.hardware.hooks,
        .inventory = get_inventory(daemon),
        .node = &daemon->node,
        .boot_id = daemon->boot_id,
        .state_dir = daemon->options.state_dir,
        .hooks_dir = daemon->options.hooks_dir,
        .profile_hooks = profile_keeper_hooks(daemon->profiles),
        .executor = &daemon->executor,
        .changed = on_work,
        .take_redirect = take_redirect,
        .userdata = daemon,
    };
    daemon->worker = worker_new(&worker);
    const UplinkOptions uplink = {
        .flags = &daemon->options,
        .config = &daemon->config,
        .identity = &daemon->identity,
        .inventory = get_inventory(daemon),
        .boot_id = daemon->boot_id,
        /* A power cut or an upgrade has service managers start a whole fleet. A person starts one agent, and waits. */
        .may_be_one_of_many = getenv("NOTIFY_SOCKET"),
        .build_report = build_report,
        .host_changed = on_host,
        .changed = refresh,
        .userdata = daemon,
    };
    daemon->uplink = uplink_new(daemon->loop, &uplink, kubeconfig);
    daemon->redirect = redirect_new(daemon->loop, &uplink, daemon->uplink);
}

static int run(Daemon *daemon, Error *error) {
    int r = loop_new(&daemon->loop, error) ?: loop_exit_on_signals(daemon->loop, error);
    r = r ?: agent_config_load(daemon->options.config, &daemon->config, error);
    r = r ?: open_state(daemon->options.state_dir, &daemon->config, &daemon->state_lock, &daemon->identity, error);
    r = r ?: load_profiles(daemon, error);
    if (r < 0)
        return r;

    watch_files(daemon);
    AUTO(kube_config_clear) KubeConfig kubeconfig = {0};
    const StatusSource source = {describe, get_inventory, get_client, daemon};
    r = kubeconfig_load(daemon->options.kubeconfig, &daemon->identity.stored, &kubeconfig, error);
    r = r ?: status_socket_new(daemon->loop, daemon->options.socket, &source, &daemon->socket, error);
    if (r < 0)
        return r;
    r = sd_event_add_signal(daemon->loop, &daemon->reload_signal, SIGHUP, on_reload_signal, daemon);
    if (r < 0)
        return error_set_errno(error, r, "cannot listen for signals");

    stored_stop_waiting_for_disk();
    log_info("version %s", PACKAGE_VERSION);
    start_parts(daemon, &kubeconfig);
    refresh(daemon);
    sd_notify(false, "READY=1");
    r = sd_event_loop(daemon->loop);
    sd_notify(false, "STOPPING=1");
    return r < 0 ? error_set_errno(error, r, "the event loop failed") : 0;
}

static int check_config(Daemon *daemon, Error *error) {
    AUTO(kube_config_clear) KubeConfig kubeconfig = {0};
    int r = agent_config_load(daemon->options.config, &daemon->config, error);
    r = r ?: kubeconfig_load(daemon->options.kubeconfig, &(Identity){0}, &kubeconfig, error);
    if (r < 0)
        return r;
    AUTO(string_list_clear) StringList doubts = check_settings_doubt_sizes(&daemon->config.hardware.checks);
    FOR_EACH(doubt, &doubts)
        log_warning("%s", *doubt);
    printf("The configuration is valid, and names %s.\n", kubeconfig.server ?: "no cluster");
    return 0;
}

static void daemon_clear(Daemon *daemon) {
    status_socket_free(daemon->socket);
    redirect_free(daemon->redirect);
    uplink_free(daemon->uplink);
    worker_free(daemon->worker);
    hardware_free(daemon->hardware);
    profile_keeper_free(daemon->profiles);
    executor_clear(&daemon->executor);
    systemd_free(daemon->systemd);
    file_watch_free(daemon->kubelet_watch);
    file_watch_free(daemon->kubeconfig_watch);
    sd_event_source_unref(daemon->reload_signal);
    sd_event_unref(daemon->loop);
    identity_store_clear(&daemon->identity);
    if (daemon->state_lock >= 0)
        close(daemon->state_lock);

    agent_config_clear(&daemon->config);
    kubelet_evidence_clear(&daemon->kubelet);
    node_identity_clear(&daemon->node);
    host_facts_clear(&daemon->facts);
    free(daemon->config_error);
    free(daemon->kubeconfig_error);
    free(daemon->boot_id);
    free(daemon->machine_id);
    free(daemon->announced);
}
DEFINE_AUTO_CLEAR(Daemon, daemon_clear)

int daemon_main(int argc, char **argv) {
    program_init();
    /* The agent starts itself so; it is not for people. */
    if (argc == 3 && streq(argv[1], RUNNER_OPTION))
        return runner_main(argv[2], work_kind_find);
    if (argc == 3 && streq(argv[1], RELAY_OPTION))
        return relay_main(argv[2]);

    mallopt(M_ARENA_MAX, 1); /* or errands would keep a heap of their own */
    Error error;
    AUTO(daemon_clear) Daemon daemon = {.state_lock = -1};
    int r = agent_options_parse(&daemon.options, argc, argv, &error);
    if (r < 0)
        log_error("%s (see --help)", error.message);
    if (r <= 0)
        return r < 0 ? EXIT_USAGE : EXIT_SUCCESS;

    r = daemon.options.check_config ? check_config(&daemon, &error) : run(&daemon, &error);
    if (r < 0)
        log_error("%s", error.message);
    return r < 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}
