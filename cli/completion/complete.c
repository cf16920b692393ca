#include "cli/completion/complete.h"

#include <stdio.h>

#include "lib/api/core.h"
#include "lib/api/host.h"
#include "lib/api/machine.h"
#include "lib/api/machine_deployment.h"
#include "lib/api/operation.h"
#include "lib/api/report.h"
#include "lib/base/text.h"

#define PATIENCE SECONDS(2)
#define OPERATION_HOOKS "update-firmware update-packages"

/* What has been typed before the present word. */
typedef struct TypedLine {
    Cli *cli;
    const Command *const *commands;
    const Flag *global_flags;
    StringList words; /* those that are no flags, nor their values */
    const Command *command;
    const Flag *open_flag; /* the present word is its value */
    const char *prefix;
} TypedLine;

static void offer(const TypedLine *typed, const char *before, const char *word, const char *description) {
    AUTO(free) char *candidate = xasprintf("%s%s", before, word);
    if (text_after_prefix(candidate, typed->prefix))
        printf("%s%s%s\n", candidate, description ? "\t" : "", description ?: "");
}

static void offer_each(const TypedLine *typed, const char *words) {
    AUTO(string_list_clear) StringList list = string_list_split(words, " ");
    FOR_EACH(word, &list)
        offer(typed, "", *word, NULL);
}

/* A cluster that cannot be asked simply has no names. */
static void offer_names(const TypedLine *typed, const char *before, const KubeKind *kind) {
    KubeKind names_only = *kind;
    names_only.metadata_only = true;
    json_auto_t *objects = NULL;
    typed->cli->request_timeout = PATIENCE;
    if (cli_connect(typed->cli, NULL) < 0 ||
        kube_list(typed->cli->client, &(KubeScope){&names_only, cli_namespace(typed->cli)}, &objects, NULL) < 0)
        return;
    for (size_t i = 0; i < json_array_size(objects); i++) {
        const char *name = json_text_at(json_array_get(objects, i), "metadata.name");
        if (name && text_is_dns_subdomain(name))
            offer(typed, before, name, NULL);
    }
}

static void offer_disks(const TypedLine *typed, const char *host) {
    json_auto_t *report = NULL;
    typed->cli->request_timeout = PATIENCE;
    if (cli_connect(typed->cli, NULL) < 0 || cli_get(typed->cli, &report_kind, host, &report, NULL) < 0)
        return;
    const json_t *disks = json_at(report, "status.inventory.disks");
    for (size_t i = 0; i < json_array_size(disks); i++) {
        const char *name = json_text_at(json_array_get(disks, i), "name");
        if (name && text_is_dns_subdomain(name))
            offer(typed, "", name, NULL);
    }
}

static void offer_commands(const TypedLine *typed) {
    AUTO(string_list_clear) StringList offered = {0};
    AUTO(free) char *group = typed->words.count > 0 ? xasprintf("%s ", typed->words.items[0]) : xstrdup("");
    for (const Command *const *command = typed->commands; *command; command++) {
        const char *rest = text_after_prefix((*command)->name, group);
        AUTO(free) char *word = rest ? xstrndup(rest, strcspn(rest, " ")) : NULL;
        if (word && !string_list_contains(&offered, word)) {
            offer(typed, "", word, streq(word, rest) ? (*command)->summary : NULL);
            string_list_add(&offered, word);
        }
    }
}

static void offer_flags(const TypedLine *typed, const Flag *flags) {
    for (const Flag *flag = flags; flag && flag->name; flag++)
        offer(typed, "--", flag->name, flag->help);
}

/* These two return whether file names fit. */
static bool offer_values(const TypedLine *typed) {
    static const struct {
        const char *flag;
        const char *words;
        const KubeKind *kind;
    } known[] = {
        {"output", "wide name json"},
        {"for", "ready connected available free provisioned running succeeded"},
        {"cleanup", "Reset Reboot None"},
        {"namespace", .kind = &namespace_kind},
        {"cluster", .kind = &cluster_kind},
        {"unit", "containerd.service crio.service ferrule-agent.service kubelet.service"},
    };
    FOR_EACH_IN_ARRAY(row, known)
        if (streq(row->flag, typed->open_flag->name))
            row->kind ? offer_names(typed, "", row->kind) : offer_each(typed, row->words);
    const char *what = typed->open_flag->value_name;
    return streq(what, "FILE") || streq(what, "PATH") || streq(what, "DIR");
}

/* The usage line says what a command takes. */
static bool offer_arguments(const TypedLine *typed) {
    static const struct {
        const char *prefix;
        const KubeKind *kind;
    } types[] = {
        {"host/", &host_kind},       {"machine/", &machine_kind},     {"machinedeployment/", &machine_deployment_kind},
        {"cluster/", &cluster_kind}, {"operation/", &operation_kind},
    };
    const char *usage = typed->command->usage ?: "";
    FOR_EACH_IN_ARRAY(type, types) {
        if (strstr(usage, type->prefix) && text_after_prefix(typed->prefix, type->prefix))
            offer_names(typed, type->prefix, type->kind);
        else if (strstr(usage, type->prefix))
            offer(typed, "", type->prefix, NULL);
    }
    if (strstr(usage, "OPERATION"))
        offer_names(typed, "", &operation_kind);
    if (text_after_prefix(usage, "HOOK") && typed->words.count == 1)
        offer_each(typed, OPERATION_HOOKS);
    else if (strstr(usage, "DISK") && typed->words.count > 1)
        offer_disks(typed, typed->words.items[1]);
    else if (strstr(usage, "HOST"))
        offer_names(typed, "", &host_kind);
    if (typed->command == &completion_command)
        offer_each(typed, "bash zsh");
    return strstr(usage, "FILE");
}

/* "--name", "--name=VALUE" or "-n" */
static const Flag *find_flag(const TypedLine *typed, const char *word) {
    AUTO(free) char *name = xstrndup(word, strcspn(word, "="));
    return flags_find(typed->global_flags, name) ?: flags_find(typed->command ? typed->command->flags : NULL, name);
}

static void take_word(TypedLine *typed, const char *word) {
    if (typed->open_flag) {
        *LIST_APPEND(&typed->cli->line.flags) = (FlagUse){TAKE(typed->open_flag), word};
    } else if (word[0] == '-') {
        const Flag *flag = find_flag(typed, word);
        const char *equals = strchr(word, '=');
        if (flag && equals)
            *LIST_APPEND(&typed->cli->line.flags) = (FlagUse){flag, equals + 1};
        else if (flag && flag->value_name)
            typed->open_flag = flag;
    } else {
        string_list_add(&typed->words, word);
        AUTO(free) char *name = string_list_join(&typed->words, " ");
        for (const Command *const *command = typed->commands; *command; command++)
            if (streq((*command)->name, name))
                typed->command = *command;
    }
}

void complete_words(Cli *cli, const Command *const *commands, const Flag *global_flags, char **words, size_t count) {
    TypedLine typed = {cli, commands, global_flags, .prefix = count > 0 ? words[count - 1] : ""};
    for (size_t i = 0; i + 1 < count; i++)
        take_word(&typed, words[i]);
    const char *equals = typed.prefix[0] == '-' ? strchr(typed.prefix, '=') : NULL;
    if (equals) {
        typed.open_flag = find_flag(&typed, typed.prefix);
        typed.prefix = equals + 1;
    }

    bool files_fit = false;
    if (typed.open_flag || equals) {
        files_fit = typed.open_flag && offer_values(&typed);
    } else if (typed.prefix[0] == '-') {
        offer_flags(&typed, typed.command ? typed.command->flags : NULL);
        offer_flags(&typed, global_flags);
    } else if (typed.command) {
        files_fit = offer_arguments(&typed);
    } else {
        offer_commands(&typed);
    }
    puts(files_fit ? ":0" : ":4");
    string_list_clear(&typed.words);
}

static int print_script(Cli *cli, Error *error) {
    const char *shell = cli->line.arguments.items[0];
    if (!streq(shell, "bash") && !streq(shell, "zsh"))
        return usage_error(error, "there is completion for bash and zsh, not for \"%s\"", shell);
    fputs(streq(shell, "bash") ? completion_script_bash : completion_script_zsh, stdout);
    return 0;
}

const Command completion_command = {
    .name = "completion",
    .usage = "bash | zsh",
    .section = COMMAND_OTHER,
    .summary = "Print a shell's completion script",
    .details = "The packages install both. Without them: source <(ferrulectl completion bash)",
    .min_arguments = 1,
    .max_arguments = 1,
    .run = print_script,
};
