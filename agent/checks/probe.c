#include "agent/checks/probe.h"

#include <sys/stat.h>

#include "agent/hooks/trust.h"
#include "agent/host/distributions.h"
#include "agent/inventory/os.h"
#include "agent/inventory/value.h"
#include "lib/base/child.h"
#include "lib/base/text.h"

#define START_UP_WAIT SECONDS(3)
#define VERSION_TIME_LIMIT SECONDS(20)
#define MAX_VERSION_OUTPUT_BYTES 16384

const char *const runtime_units[] = {"containerd.service", "crio.service", NULL};

typedef struct VersionProbe {
    Prober *prober;
    ProgramVersion *known;
    char *file; /* while it runs */
    Child *child;
} VersionProbe;

struct Prober {
    sd_event *loop;
    Systemd *systemd;
    Probed *probed;
    void (*answered)(void *);
    void *userdata;
    StringList units;   /* those asked for, WAIT_READY_UNIT last */
    char *system_state; /* until the units have come too */
    SystemdCall *call;
    VersionProbe versions[2];
};

void probed_clear(Probed *probed) {
    free(probed->systemd_failure);
    free(probed->system_state);
    string_map_clear(&probed->unit_states);
    free(probed->kubelet.file);
    free(probed->kubelet.version);
    free(probed->runtime.file);
    free(probed->runtime.version);
    *probed = (Probed){0};
}

bool probed_is_booting(const Probed *probed) {
    return word_is_among(probed->system_state, "initializing starting");
}

static void announce(Prober *prober) {
    if (prober->answered)
        prober->answered(prober->userdata);
}

/* They come in the order asked, each under its main name, which may not be the alias that was asked for. */
static void on_units(UNUSED int result, const char *message, const UnitStateList *units, void *userdata) {
    Prober *prober = userdata;
    Probed *probed = prober->probed;
    prober->call = NULL;
    string_set(&probed->systemd_failure, message);
    string_take(&probed->system_state, TAKE(prober->system_state));
    string_map_clear(&probed->unit_states);
    probed->boot_waits_for_us = false;
    for (size_t i = 0; i < units->count; i++) {
        const UnitState *unit = &units->items[i];
        const char *name = units->count == prober->units.count ? prober->units.items[i] : unit->name;
        if (streq(name, WAIT_READY_UNIT))
            probed->boot_waits_for_us = unit->has_job;
        string_map_set(&probed->unit_states, name,
                       streq(unit->load_state, "not-found") ? "not-found" : unit->active_state);
    }
    announce(prober);
}

static void on_system_state(int result, const char *message, const char *state, void *userdata) {
    Prober *prober = userdata;
    string_set(&prober->system_state, state);
    if (result < 0)
        on_units(result, message, &(UnitStateList){0}, prober);
    else
        prober->call = systemd_get_units(prober->systemd, &prober->units, on_units, prober);
}

static void on_version(const ChildResult *result, void *userdata) {
    VersionProbe *probe = userdata;
    bool succeeded = result->end == CHILD_EXITED && result->exit_status == 0;
    string_take(&probe->known->version, succeeded ? os_parse_version(buffer_text(&result->output)) : NULL);
    AUTO(free) char *file = TAKE(probe->file);
    if (result->end != CHILD_TIMED_OUT) /* a host that is busy booting gets another try */
        string_set(&probe->known->file, file);
    announce(probe->prober);
}

static Program describe_program(char *found) {
    AUTO(free) char *path = found;
    struct stat status;
    if (!path || stat(path, &status) < 0 || trust_check_program(path, NULL) < 0)
        return (Program){0};
    char *file = xasprintf("%s %ju %jd.%ld", path, (uintmax_t)status.st_ino, (intmax_t)status.st_ctim.tv_sec,
                           status.st_ctim.tv_nsec);
    return (Program){TAKE(path), file};
}

Programs programs_find(void) {
    return (Programs){describe_program(os_find_kubelet()), describe_program(os_find_runtime())};
}

void programs_clear(Programs *programs) {
    free(programs->kubelet.path);
    free(programs->kubelet.file);
    free(programs->runtime.path);
    free(programs->runtime.file);
    *programs = (Programs){0};
}

/* A program is asked once, and again only when its file has changed. */
static void probe_version(VersionProbe *probe, const Program *program) {
    const char *path = program->path, *file = program->file;
    if (!path) {
        string_set(&probe->known->file, NULL);
        string_set(&probe->known->version, NULL);
        return;
    }
    if (streq(file, probe->known->file) || probe->file || child_is_alive(probe->child))
        return;
    child_free(TAKE(probe->child));
    const Distribution *distribution = distribution_find(basename(path));
    const char *const argv[] = {path, (distribution ? distribution->version_argument : NULL) ?: "--version", NULL};
    ChildCommand command = {argv, .time_limit = VERSION_TIME_LIMIT, .max_output_bytes = MAX_VERSION_OUTPUT_BYTES};
    if (child_start(probe->prober->loop, &command, on_version, probe, &probe->child, NULL) >= 0)
        probe->file = xstrdup(file);
}

void prober_start(Prober *prober, const Programs *programs, const StringList *required_units) {
    probe_version(&prober->versions[0], &programs->kubelet);
    probe_version(&prober->versions[1], &programs->runtime);
    prober->probed->has_systemd = systemd_is_present();
    if (!prober->probed->has_systemd || prober->call)
        return;
    string_list_clear(&prober->units);
    FOR_EACH(unit, required_units)
        string_list_add(&prober->units, *unit);
    for (const char *const *unit = runtime_units; *unit; unit++)
        string_list_add(&prober->units, *unit);
    string_list_add(&prober->units, WAIT_READY_UNIT);
    prober->call = systemd_get_system_state(prober->systemd, on_system_state, prober);
}

Prober *prober_new(sd_event *loop, Systemd *systemd, Probed *probed, void (*answered)(void *), void *userdata) {
    Prober *prober = NEW(Prober);
    *prober = (Prober){
        loop, systemd, probed, answered, userdata, .versions = {{prober, &probed->kubelet}, {prober, &probed->runtime}},
    };
    return prober;
}

void prober_free(Prober *prober) {
    if (!prober)
        return;
    systemd_call_cancel(prober->call);
    FOR_EACH_IN_ARRAY(probe, prober->versions) {
        child_free(probe->child);
        free(probe->file);
    }
    string_list_clear(&prober->units);
    free(prober->system_state);
    free(prober);
}

void probe_and_wait(sd_event *main_loop, Probed *probed, const Programs *programs, const StringList *required_units) {
    AUTO(sd_event_unref) sd_event *loop = NULL;
    if (sd_event_new(&loop) < 0)
        return;
    AUTO(systemd_free) Systemd *systemd = systemd_new(loop);
    AUTO(prober_free) Prober *prober = prober_new(loop, systemd, probed, NULL, NULL);
    prober_start(prober, programs, required_units);
    Usec deadline = clock_monotonic() + START_UP_WAIT;
    for (Usec now; (prober->call || prober->versions[0].file || prober->versions[1].file) &&
                   (now = clock_monotonic()) < deadline;)
        if (sd_event_run(loop, deadline - now) < 0)
            break;
    FOR_EACH_IN_ARRAY(probe, prober->versions)
        child_abandon(TAKE(probe->child), main_loop);
}
