#include <stdio.h>

#include "cli/commands.h"
#include "cli/common/output.h"
#include "lib/api/host.h"
#include "lib/api/log_secret.h"
#include "lib/base/text.h"

static int read_log(const Cli *cli, const char *host_name, const char *key, char **ret, Error *error) {
    AUTO(host_clear) Host host = {0};
    AUTO(secret_clear) Secret secret = {0};
    AUTO(free) char *secret_name = log_secret_name(host_name);
    int r = cli_read(cli, &host_kind, host_name, &host, error);
    if (r < 0)
        return r;
    r = cli_read(cli, &secret_kind, secret_name, &secret, error);
    if (r < 0 && r != -ENOENT)
        return r;

    const HostFailure *failure = streq(key, LOG_OF_BOOTSTRAP) ? host.status.last_failure : NULL;
    *ret = log_secret_get(&secret, key, failure ? failure->assignment_id : NULL);
    if (*ret)
        return 0;
    if (!failure)
        return error_set(error, ENODATA, "%s has sent no log of a failed %s", host_name, key);
    return error_set(error, ENODATA, "%s has sent no log of its last failure, which was %s: %s", host_name,
                     failure->reason, failure->message ?: "");
}

static int run(Cli *cli, Error *error) {
    bool of_bootstrap = command_line_has(&cli->line, "bootstrap");
    if (of_bootstrap == command_line_has(&cli->line, "release"))
        return usage_error(error, "say which log: --bootstrap or --release");
    const char *key = of_bootstrap ? LOG_OF_BOOTSTRAP : LOG_OF_RELEASE;
    AUTO(free) char *log = NULL;
    int r = cli_host_arguments(cli, error) ?: cli_connect(cli, error);
    r = r ?: read_log(cli, cli->line.arguments.items[0], key, &log, error);
    if (r < 0)
        return r;

    json_auto_t *document =
        json_pack("{s:s, s:s, s:s}", "namespace", cli_namespace(cli), "host", cli->line.arguments.items[0], "log", log);
    if (cli->json)
        print_json(document);
    else
        printf("%s%s", log, text_has_suffix(log, "\n") ? "" : "\n");
    return 0;
}

const Command logs_command = {
    .name = "logs",
    .usage = "HOST",
    .section = COMMAND_FOR_FLEET,
    .summary = "Print the end of the log of a host's last failed bootstrap or release",
    .details = "The log can hold passwords, so it is kept in the Secret " LOG_SECRET_PREFIX "HOST, which you must be "
               "allowed to read.",
    .flags =
        (const Flag[]){
            {"bootstrap", 0, NULL, "of the last bootstrap that failed"},
            {"release", 0, NULL, "of the last cleanup that failed"},
            {0},
        },
    .min_arguments = 1,
    .max_arguments = 1,
    .run = run,
};
