/* What a command of ferrulectl is, and what it is given. To add one: a file in cli/, and a row in cli/commands.h. */
#pragma once

#include "lib/base/buffer.h"
#include "lib/base/flags.h"
#include "lib/base/program.h"
#include "lib/kube/blocking.h"

#define ANY_NUMBER SIZE_MAX

/* One run of ferrulectl. */
typedef struct Cli {
    const char *program; /* "ferrulectl" or "kubectl ferrule", for advice that names a command */
    CommandLine line;    /* its arguments are those after the command's name */
    bool json;
    Usec request_timeout; /* 0 is the default */

    sd_event *loop; /* made when first needed: see below */
    KubeClient *client;
    int interrupted_by; /* a signal; see interrupts.h */
} Cli;

typedef enum CommandSection {
    COMMAND_ON_HOST,
    COMMAND_FOR_FLEET,
    COMMAND_FOR_WORK,
    COMMAND_OTHER,
} CommandSection;

typedef struct Command {
    const char *name;  /* one word or two */
    const char *usage; /* of the arguments; may be NULL */
    CommandSection section;
    const char *summary;
    const char *details; /* for --help; may be NULL */
    const Flag *flags;   /* may be NULL */
    size_t min_arguments;
    size_t max_arguments;
    /* Returns the exit status: 0, or 1 for a plain "no". Or a negative errno, whose Error is printed: the status is
     * then 1, or EXIT_USAGE after usage_error(). */
    int (*run)(Cli *cli, Error *error);
} Command;

#define USAGE_ERRNO EBADRQC
#define usage_error(error, ...) error_set(error, USAGE_ERRNO, __VA_ARGS__)

/* `*ret_seconds` stays as it is if the flag was not given. */
MUST_USE int cli_duration_flag(const Cli *cli, const char *name, int64_t *ret_seconds, Error *error);
/* The same for a whole number. */
MUST_USE int cli_number_flag(const Cli *cli, const char *name, int64_t least, int64_t *ret, Error *error);
/* Checks that each argument names a host, and cuts TYPE/NAME, as `-o name` prints it, down to NAME. */
MUST_USE int cli_host_arguments(Cli *cli, Error *error);

/* A file's text, or for "-" that of standard input; and what to call either in an error. */
MUST_USE int cli_read_input(const char *path, size_t max_bytes, Buffer *ret, Error *error);
const char *cli_input_name(const char *path);
/* A command for the user to paste, with this run's name, --kubeconfig and --context; allocated. */
char *cli_adapt_command(const Cli *cli, const char *command);

/* These fill in `loop`, and `client` for --kubeconfig and --context, unless that has been done. */
MUST_USE int cli_make_loop(Cli *cli, Error *error);
MUST_USE int cli_connect(Cli *cli, Error *error);

/* Once connected: -n, else the kubeconfig's; and an object there, as JSON (`ret` may be NULL) or into a zeroed struct
 * of its kind. */
const char *cli_namespace(const Cli *cli);
MUST_USE int cli_get(const Cli *cli, const KubeKind *kind, const char *name, json_t **ret, Error *error);
MUST_USE int cli_read(const Cli *cli, const KubeKind *kind, const char *name, void *ret, Error *error);
/* Yields -ENOSYS, for a kind of ours that the server does not have. */
int cli_missing_kind(const KubeKind *kind, Error *error);

/* A JSON document from the status socket. -ECONNREFUSED means that no agent is running. */
MUST_USE int cli_ask_agent(const Cli *cli, const char *route, json_t **ret, Error *error);

void cli_clear(Cli *cli);
DEFINE_AUTO_CLEAR(Cli, cli_clear)
