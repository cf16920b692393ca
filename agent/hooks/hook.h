/* Finds and runs the hooks of a stage. docs/hooks.md has the protocol. */
#pragma once

#include "agent/exec/executor.h"
#include "lib/api/inventory.h"

#define HOOK_MAX_OUTPUT_BYTES (256 * 1024)
#define HOOK_MAX_LOGGED_BYTES (64 * 1024 * 1024)
#define HOOK_MAX_REBOOTS 3 /* for the caller to count */

typedef enum HookStage {
    HOOK_INSPECT,
    HOOK_PREPARE,
    HOOK_RELEASE,
    HOOK_OPERATION,  /* one hook runs, which an order names */
    HOOK_KUBERNETES, /* one runs, for each step of an installation or upgrade */
} HookStage;
extern const char *const hook_stage_names[];

typedef struct HookSettings {
    int64_t inspect_interval_seconds;
    int64_t inspect_timeout_seconds;
    int64_t prepare_timeout_seconds;
    int64_t release_timeout_seconds;
    StringMap environment;
} HookSettings;
DECLARE_SCHEMA(hook_settings, HookSettings)

/* Adds the paths of the stage's hooks to `out`, in the order in which they run. `hooks_dir` is NULL for the usual two
 * folders. `profile_hooks`, which may be NULL, has paths by hook_key(). Whether a file is safe to run is judged when it
 * is run. */
MUST_USE int hooks_find(const char *hooks_dir, const StringMap *profile_hooks, HookStage stage, StringList *out,
                        Error *error);
/* "STAGE.d/NAME"; allocated. */
char *hook_key(const char *stage, const char *name);
/* What editors and package managers leave beside a file. */
bool hook_name_is_a_leftover(const char *name);

/* Fails, saying why, for a file that would not be run. */
MUST_USE int hook_check(const char *path, Error *error);

typedef struct HookRequest {
    const char *path;
    HookStage stage;
    const HookSettings *settings;
    const char *host_name; /* may be NULL, as may the rest */
    const json_t *inventory;
    const Assignment *assignment;
    const int *log_fd;      /* takes the output of a child, which is then never killed for printing */
    const WorkOrder *order; /* with the parameters, and a time limit that can only shorten the stage's */
} HookRequest;

typedef enum HookOutcome {
    HOOK_FAILED, /* also refused, timed out, flooded, or printed nonsense */
    HOOK_SUCCEEDED,
    HOOK_DOES_NOT_APPLY,
    HOOK_WANTS_REBOOT, /* only at HOOK_PREPARE and HOOK_OPERATION */
} HookOutcome;

typedef struct PortNeighbor {
    char *interface;
    char *chassis;
    char *port;
    char *system_name;
} PortNeighbor;

/* What a hook printed, cleaned and bounded. */
typedef struct HookFindings {
    FirmwareComponentList components;
    CheckList checks;
    Bmc bmc;
    LIST_OF(PortNeighbor) neighbors; /* one for each interface */
} HookFindings;
DECLARE_SCHEMA(hook_findings, HookFindings)

typedef struct HookResult {
    HookOutcome outcome;
    OptionalInt exit_status;
    char *message; /* for HOOK_FAILED: "the hook 10-raid exited with status 2" */
    char *errors;  /* the last 2 KiB of its standard error, cleaned but not masked; may be NULL */
    HookFindings findings;
} HookResult;

typedef struct HookRun HookRun;
/* Called once, from the loop, whatever goes wrong. It may free the run, which ends the result's life too. */
typedef void (*HookDone)(const HookResult *result, void *userdata);

/* Nothing in the request need outlive the call but `log_fd`. */
HookRun *hook_run(const Executor *executor, const HookRequest *request, HookDone done, void *userdata);
/* Can stay true after the callback: a process that is stuck in the kernel outlives SIGKILL. */
bool hook_run_is_alive(const HookRun *run);
/* Kills the hook if need be. The callback is not called afterwards. */
void hook_run_free(HookRun *run);
DEFINE_AUTO(HookRun *, hook_run_free)
