#include "cli/commands.h"
#include "cli/common/output.h"
#include "cli/release_order.h"
#include "lib/api/ferrule_machine.h"
#include "lib/api/kept_disk.h"
#include "lib/base/text.h"

typedef struct Release {
    const Cli *cli;
    Host host;
    Cleanup cleanup; /* from --cleanup */
} Release;

/* These three take `value` or `changes`. */
static json_t *change_new(const char *operation, const char *path, json_t *value) {
    return json_pack("{s:s, s:s, s:o*}", "op", operation, "path", path, "value", value);
}

/* Fails if the host's assignment is no longer the one that was looked at. */
static int write_changes(Release *release, json_t *changes, Error *error) {
    const Host *host = &release->host;
    const Assignment *seen = host->spec.assignment;
    json_auto_t *patch = changes;
    json_array_insert_new(patch, 0,
                          change_new("test", seen ? "/spec/assignment/id" : "/metadata/resourceVersion",
                                     json_string(seen ? seen->id : host->meta.resource_version)));
    const KubeRequest request = {KUBE_JSON_PATCH, &host_kind, host->meta.namespace, host->meta.name, .body = patch};
    int r = kube_request(release->cli->client, &request, NULL, error);
    return r == -EINVAL ? error_wrap(error, r, "%s changed meanwhile; look at it again", host->meta.name) : r;
}

static int write_assignment(Release *release, const char *operation, const char *path, json_t *value, Error *error) {
    return write_changes(release, json_pack("[o]", change_new(operation, path, value)), error);
}

static int write_order(Release *release, const ReleaseOrder *order, Error *error) {
    json_t *changes =
        json_pack("[o]", change_new("add", "/spec/assignment/release", schema_encode(&release_order_schema, order)));
    json_t *kept = kept_disks_after_release(&release->host, order, release->host.spec.assignment->group);
    if (kept)
        json_array_append_new(changes, change_new("add", "/spec/keptDisks", kept));
    return write_changes(release, changes, error);
}

static int conclude(const Release *release, const char *result, Cleanup cleanup, const char *words) {
    const char *name = release->host.meta.name;
    json_auto_t *document =
        json_pack("{s:s, s:s, s:s, s:s*}", "namespace", release->host.meta.namespace, "host", name, "result", result,
                  "cleanup", cleanup == CLEANUP_UNSET ? NULL : cleanup_names[cleanup]);
    if (release->cli->json)
        print_json(document);
    else if (cleanup == CLEANUP_UNSET)
        print_line(COLOUR_NONE, "%s %s", name, words);
    else
        print_line(COLOUR_NONE, "%s %s, with cleanup %s. It is free once it has cleaned up.", name, words,
                   cleanup_names[cleanup]);
    return 0;
}

static int refuse_if_machine_names(const Release *release, const char *assignment_id, Error *error) {
    const Host *host = &release->host;
    json_auto_t *machines = NULL;
    int r =
        kube_list(release->cli->client, &(KubeScope){&ferrule_machine_kind, host->meta.namespace}, &machines, error);
    r = r < 0 && r != -ENOENT ? r : release_order_check_machines(host, assignment_id, machines, error);
    json_auto_t *owners = NULL;
    if (r < 0)
        return r;
    r = kube_list(release->cli->client, &(KubeScope){&machine_kind, host->meta.namespace}, &owners, error);
    return r < 0 && r != -ENOENT ? r : release_order_check_owners(host, owners, error);
}

/* A host that was given up on, or whose FerruleHost was made anew, still holds its old assignment. */
static int release_free_host(Release *release, Error *error) {
    const Host *host = &release->host;
    AUTO(report_clear) Report report = {0};
    int r = cli_read(release->cli, &report_kind, host->meta.name, &report, error);
    if (r < 0 && r != -ENOENT)
        return r;
    const WorkResult *held = report_holds_assignment(&report.status) ? report.status.assignment : NULL;
    if (!held || command_line_has(&release->cli->line, "force"))
        return conclude(release, "AlreadyFree", CLEANUP_UNSET, "has no assignment, so there is nothing to do.");

    json_auto_t *assignment = NULL;
    r = refuse_if_machine_names(release, held->id, error)
            ?: release_order_for_free_host(host, held, release->cleanup, &assignment, error);
    r = r ?: write_assignment(release, "add", "/spec/assignment", json_incref(assignment), error);
    if (r < 0)
        return r;
    int cleanup = enum_from_name(cleanup_names, json_text_at(assignment, "release.cleanup"));
    return conclude(release, "Ordered", (Cleanup)cleanup, "is ordered to release its old assignment");
}

/* The controller removes an assignment that is given up, or cleaned up, too, and may be the quicker. */
static int remove_assignment(Release *release, Error *error) {
    int r = write_assignment(release, "remove", "/spec/assignment", NULL, error);
    AUTO(host_clear) Host now = {0};
    if (r == -EINVAL && cli_read(release->cli, &host_kind, release->host.meta.name, &now, NULL) >= 0 &&
        !now.spec.assignment)
        return 0;
    return r;
}

static int give_up(Release *release, Error *error) {
    /* Only an assignment that has a release may be removed. */
    int r = release->host.spec.assignment->release ? 0 : write_order(release, &(ReleaseOrder){CLEANUP_GIVE_UP}, error);
    return r ?: remove_assignment(release, error) ?:
           conclude(release, "GivenUp", CLEANUP_UNSET,
                    "has no assignment now, and was NOT cleaned up. Reinstall it, or release it again when it is back.");
}

static int release_assigned_host(Release *release, Error *error) {
    const Assignment *assignment = release->host.spec.assignment;
    int r = assignment->release ? 0 : refuse_if_machine_names(release, assignment->id, error);
    if (r < 0)
        return r;
    if (command_line_has(&release->cli->line, "force"))
        return give_up(release, error);
    if (assignment->release && assignment->release->cleanup == CLEANUP_GIVE_UP)
        return error_set(error, EBUSY, "giving up on %s has not finished: run this with --force, then again without",
                         release->host.meta.name);
    if (assignment->release && release->cleanup && release->cleanup != assignment->release->cleanup)
        return error_set(error, EEXIST, "the release of %s is ordered with cleanup %s, and that cannot be changed",
                         release->host.meta.name, cleanup_names[assignment->release->cleanup]);
    if (assignment->release)
        return conclude(release, "AlreadyOrdered", assignment->release->cleanup, "is being released already");

    const ReleaseOrder order = {release->cleanup ?: cleanup_by_default(assignment->adopt, assignment->control_plane)};
    return write_order(release, &order, error) ?: conclude(release, "Ordered", order.cleanup, "is ordered to release");
}

/* With --force, the assignment is given up as well. */
static int end_reservation(Release *release, Error *error) {
    const HostSpec *spec = &release->host.spec;
    json_t *changes =
        json_pack("[o, o]", change_new("test", "/spec/reservation/group", json_string(spec->reservation->group)),
                  change_new("remove", "/spec/reservation", NULL));
    int r = write_changes(release, changes, error);
    if (r < 0)
        return r;
    if (spec->assignment && command_line_has(&release->cli->line, "force"))
        return release_assigned_host(release, error);
    AUTO(free) char *words = xasprintf("is no longer reserved for %s.%s", spec->reservation->group,
                                       spec->kept_disks.count > 0 ? " Its kept disks stay until they are wiped." : "");
    return conclude(release, "ReservationEnded", CLEANUP_UNSET, words);
}

static int run(Cli *cli, Error *error) {
    const char *cleanup = command_line_value(&cli->line, "cleanup");
    int chosen = cleanup ? enum_from_name(cleanup_names, cleanup) : CLEANUP_UNSET;
    if (cleanup && (chosen <= CLEANUP_UNSET || chosen == CLEANUP_GIVE_UP))
        return usage_error(error, "--cleanup must be Reset, Reboot or None, not \"%s\"", cleanup);
    if (cleanup && command_line_has(&cli->line, "force"))
        return usage_error(error, "--force does without cleanup, so it takes no --cleanup");

    Release release = {cli, .cleanup = (Cleanup)chosen};
    int r = cli_host_arguments(cli, error) ?: cli_connect(cli, error);
    r = r ?: cli_read(cli, &host_kind, cli->line.arguments.items[0], &release.host, error);
    if (r >= 0 && release.host.spec.reservation)
        r = end_reservation(&release, error);
    else if (r >= 0)
        r = release.host.spec.assignment ? release_assigned_host(&release, error) : release_free_host(&release, error);
    host_clear(&release.host);
    return r;
}

const Command release_command = {
    .name = "release",
    .usage = "HOST",
    .section = COMMAND_FOR_FLEET,
    .summary = "Clean up and free a host whose machine is gone, or end its reservation",
    .details =
        "A host that a machine still holds is refused: delete the Machine instead. The host's Node is not drained.",
    .flags =
        (const Flag[]){
            {"cleanup", 0, "KIND",
             "Reset, Reboot or None (default: None for an adopted Node, Reboot for a control plane, else Reset)"},
            {"force", 0, NULL, "give up on a quarantined or dead host: drop its assignment without cleanup"},
            {0},
        },
    .min_arguments = 1,
    .max_arguments = 1,
    .run = run,
};
