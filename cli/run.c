#include <ctype.h>

#include "cli/commands.h"
#include "cli/operations/order.h"
#include "lib/base/text.h"

/* As in the CRD. */
#define MAX_NAME_LENGTH 63
#define MAX_PARAMETERS 32
#define MAX_VALUE_BYTES 4096

static int add_parameter(StringMap *parameters, const char *pair, Error *error) {
    const char *equals = strchr(pair, '=');
    if (!equals)
        return usage_error(error, "--param: \"%s\" is not NAME=VALUE", pair);
    AUTO(free) char *name = xstrndup(pair, (size_t)(equals - pair));
    if (!order_is_plain_word(name, "-_", MAX_NAME_LENGTH) || !isalpha((unsigned char)name[0]))
        return usage_error(error, "--param: the name \"%s\" must be a letter, then up to %d letters, digits, - and _",
                           name, MAX_NAME_LENGTH - 1);
    if (string_map_get(parameters, name))
        return usage_error(error, "--param: %s is given twice", name);
    json_auto_t *value = json_string(equals + 1);
    if (!value || json_string_length(value) > MAX_VALUE_BYTES)
        return usage_error(error, "--param: the value of %s must be UTF-8, of at most %d bytes", name, MAX_VALUE_BYTES);
    string_map_set(parameters, name, equals + 1);
    return 0;
}

static int read_hook(const Cli *cli, HookOrder *hook, Error *error) {
    hook->name = xstrdup(cli->line.arguments.items[0]);
    if (!order_is_plain_word(hook->name, "-_.", MAX_NAME_LENGTH))
        return usage_error(error, "\"%s\" cannot be a hook: give the name of a file in operation.d on the hosts",
                           hook->name);
    AUTO(string_list_clear) StringList pairs = command_line_values(&cli->line, "param");
    if (pairs.count > MAX_PARAMETERS)
        return usage_error(error, "a hook takes at most %d parameters", MAX_PARAMETERS);
    int r = 0;
    FOR_EACH(pair, &pairs)
        r = r ?: add_parameter(&hook->parameters, *pair, error);
    return r;
}

static int run(Cli *cli, Error *error) {
    AUTO(order_clear) Order order = {cli, .spec.hook = NEW(HookOrder)};
    int r = read_hook(cli, order.spec.hook, error);
    LIST_DELETE(&cli->line.arguments, 0);
    return r ?: order_run(&order, error);
}

const Command run_command = {
    .name = "run",
    .usage = "HOOK [HOST...]",
    .section = COMMAND_FOR_WORK,
    .summary = "Run a hook on hosts, such as update-packages",
    .details = "HOOK is a file in operation.d on each host. If it exits 75, the host is rebooted.\n"
               "`logs HOST --operation` shows what it printed.",
    .flags =
        (const Flag[]){
            {"param", 0, "NAME=VALUE", "a parameter for the hook; it may be repeated"},
            ORDER_FLAGS,
            {0},
        },
    .min_arguments = 1,
    .max_arguments = ANY_NUMBER,
    .run = run,
};
