#include "agent/host/state.h"
#include "agent/work/record.h"
#include "cli/commands.h"
#include "cli/common/output.h"
#include "lib/base/file.h"
#include "lib/base/paths.h"

static int refuse_if_assigned(const char *state_dir, Error *error) {
    AUTO(free) char *folder = xasprintf("%s/" ASSIGNMENTS_FOLDER, state_dir);
    AUTO(records_clear) Records records = records_load_held(folder, NULL);
    if (records.problem)
        return error_set(error, EIO, "cannot tell whether the host is assigned (%s): --force goes on", records.problem);
    if (records.held.id)
        return error_set(error, EBUSY,
                         "the host holds the assignment %s, and could no longer undo its bootstrap: release it first, "
                         "or add --force",
                         records.held.id);
    return 0;
}

static int run(Cli *cli, Error *error) {
    const char *state_dir = command_line_value(&cli->line, "state-dir") ?: PATH_STATE;
    /* This empties a folder as root, so a slip must not reach any other. */
    int r = state_check_contents(state_dir, error);
    if (r < 0)
        return r;
    AUTO(close) int lock = state_lock(state_dir, error);
    if (lock == -EBUSY)
        return error_set(error, EBUSY,
                         "the agent is running, and would make a new key at once. First run: systemctl stop "
                         "ferrule-agent.socket ferrule-agent.service");
    r = lock < 0 ? lock : command_line_has(&cli->line, "force") ? 0 : refuse_if_assigned(state_dir, error);
    r = r ?: state_erase(state_dir, error);
    if (r < 0)
        return r;

    json_auto_t *document = json_pack("{s:s?}", "stateDir", state_dir);
    if (cli->json)
        print_json(document);
    else
        print_line(COLOUR_NONE, "Emptied %s. Each server that starts from this disk makes a key of its own.",
                   state_dir);
    return 0;
}

const Command reset_identity_command = {
    .name = "reset-identity",
    .summary = "Forget this host's key, name and hardware, to prepare an image for cloning",
    .details = "The configuration and the kubeconfig stay. Stop the agent first.",
    .flags =
        (const Flag[]){
            {"state-dir", 0, "DIR", "the agent's, also in a mounted image (default: " PATH_STATE ")"},
            {"force", 0, NULL, "also while the host holds an assignment"},
            {0},
        },
    .run = run,
};
