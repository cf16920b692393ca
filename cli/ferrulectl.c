#include "cli/ferrulectl.h"

#include <signal.h>
#include <stdio.h>

#include "cli/commands.h"
#include "cli/completion/complete.h"
#include "lib/base/log.h"
#include "lib/base/paths.h"
#include "lib/base/text.h"

#define MAX_TYPING_MISTAKES 2

#define ADDRESS_OF_COMMAND(name) &name##_command,
static const Command *const all_commands[] = {FOR_EACH_COMMAND(ADDRESS_OF_COMMAND) NULL};

static const Flag global_flags[] = {
    {"json", 0, NULL, "print JSON, for programs"},
    {"socket", 0, "PATH", "the agent's status socket (default: " PATH_STATUS_SOCKET ")"},
    {"kubeconfig", 0, "FILE", "the management cluster (default: $KUBECONFIG, then ~/.kube/config)"},
    {"context", 0, "NAME", "the kubeconfig's context"},
    {"namespace", 'n', "NAME", "the namespace (default: the context's)"},
    {"help", 'h', NULL, "show this text"},
    {"version", 0, NULL, "show the version"},
    {0},
};

static void print_help(const Cli *cli) {
    static const char *const headings[] = {
        [COMMAND_ON_HOST] = "On a host",
        [COMMAND_FOR_FLEET] = "For a fleet",
        [COMMAND_FOR_WORK] = "Work on a fleet's hosts",
        [COMMAND_OTHER] = "Other",
    };
    printf("Usage: %s COMMAND [OPTION...]\n", cli->program);
    for (size_t section = 0; section < ARRAY_SIZE(headings); section++) {
        printf("\n%s:\n", headings[section]);
        for (const Command *const *command = all_commands; *command; command++)
            if ((*command)->section == section)
                printf("  %-18s %s\n", (*command)->name, (*command)->summary);
    }
    printf("\nOptions:\n");
    flags_print_help(global_flags);
    printf("\nThe exit status is 0 for success, 1 for a failure or a \"no\", and 2 for a mistake in the command line.\n"
           "`%s COMMAND --help` says more.\n",
           cli->program);
}

static void print_command_help(const Cli *cli, const Command *command) {
    printf("Usage: %s %s [OPTION...]%s%s\n\n%s.\n", cli->program, command->name, command->usage ? " " : "",
           command->usage ?: "", command->summary);
    if (command->details)
        printf("\n%s\n", command->details);
    printf("\nOptions:\n");
    flags_print_help(command->flags);
    flags_print_help(global_flags);
}

/* Whether `b` is at most `mistakes` insertions, deletions or replacements away from `a`. */
static bool is_near(const char *a, const char *b, unsigned mistakes) {
    for (; *a && *a == *b; a++)
        b++;
    if (!*a || !*b)
        return strlen(a) + strlen(b) <= mistakes;
    return mistakes > 0 &&
           (is_near(a + 1, b, mistakes - 1) || is_near(a, b + 1, mistakes - 1) || is_near(a + 1, b + 1, mistakes - 1));
}

/* The commands that start as one of the guesses does, or that are a slip of the finger away from it. */
static char *suggest(const StringList *guesses) {
    AUTO(string_list_clear) StringList names = {0};
    for (unsigned mistakes = 0; names.count == 0 && mistakes <= MAX_TYPING_MISTAKES; mistakes++) {
        FOR_EACH(guess, guesses) {
            for (const Command *const *command = all_commands; *command; command++) {
                const char *name = (*command)->name;
                AUTO(free) char *first_word = xstrndup(name, strcspn(name, " "));
                if (!string_list_contains(&names, name) &&
                    (text_after_prefix(name, *guess) || is_near(name, *guess, mistakes) ||
                     is_near(first_word, *guess, mistakes)))
                    string_list_add(&names, name);
            }
        }
    }
    return names.count > 0 ? string_list_join(&names, "\" or \"") : NULL;
}

static bool wants_value(const char *word) {
    const Flag *flag = flags_find(global_flags, word);
    for (const Command *const *command = all_commands; !flag && *command; command++)
        flag = flags_find((*command)->flags, word);
    return flag && flag->value_name;
}

/* The first word that is no flag, and the first two together: what the command's name can be. */
static StringList possible_names(int argc, char **argv) {
    StringList names = {0};
    for (int i = 1; i < argc && names.count < 2; i++) {
        if (argv[i][0] == '-')
            i += wants_value(argv[i]);
        else
            string_list_take(&names, names.count ? xasprintf("%s %s", names.items[0], argv[i]) : xstrdup(argv[i]));
    }
    return names;
}

static const Command *find_command(const StringList *names) {
    for (const Command *const *command = all_commands; *command; command++)
        if (string_list_contains(names, (*command)->name))
            return *command;
    return NULL;
}

static int run_without_command(Cli *cli, int argc, char **argv, const StringList *names, Error *error) {
    int r = command_line_parse(&cli->line, argc, argv, global_flags, NULL, error);
    bool help = command_line_has(&cli->line, "help") || string_list_contains(names, "help");
    if (command_line_has(&cli->line, "version")) {
        program_print_version("ferrulectl");
        return 0;
    }
    if (names->count > 0 && !help) {
        AUTO(free) char *suggestion = suggest(names);
        AUTO(free) char *group = xasprintf("%s ", names->items[0]);
        if (suggestion)
            return usage_error(error, "no such command as \"%s\": did you mean \"%s\"?",
                               names->items[text_after_prefix(suggestion, group) ? names->count - 1 : 0], suggestion);
        return usage_error(error, "no such command as \"%s\"", names->items[0]);
    }
    if (r < 0)
        return -USAGE_ERRNO;
    print_help(cli);
    return help ? 0 : EXIT_USAGE;
}

static int run_with_command(Cli *cli, int argc, char **argv, const Command *command, Error *error) {
    if (command_line_parse(&cli->line, argc, argv, command->flags, global_flags, error) < 0)
        return -USAGE_ERRNO;
    if (command_line_has(&cli->line, "help")) {
        print_command_help(cli, command);
        return 0;
    }
    if (command_line_has(&cli->line, "version")) {
        program_print_version("ferrulectl");
        return 0;
    }

    size_t words_in_name = strchr(command->name, ' ') ? 2 : 1;
    if (cli->line.arguments.count < words_in_name)
        return usage_error(error, "the command must come before its own options");
    while (words_in_name--)
        LIST_DELETE(&cli->line.arguments, 0);
    if (cli->line.arguments.count < command->min_arguments)
        return usage_error(error, "%s needs %s", command->name, command->usage);
    if (cli->line.arguments.count > command->max_arguments)
        return usage_error(error, "unexpected argument \"%s\"", cli->line.arguments.items[command->max_arguments]);
    cli->json = command_line_has(&cli->line, "json");
    return command->run(cli, error);
}

int ferrulectl_main(int argc, char **argv) {
    program_init();
    bool is_plugin = streq(program_invocation_short_name, "kubectl-ferrule");
    AUTO(cli_clear) Cli cli = {.program = is_plugin ? "kubectl ferrule" : "ferrulectl"};
    bool kubectl_asks = streq(program_invocation_short_name, "kubectl_complete-ferrule");
    if (kubectl_asks || (argc > 1 && streq(argv[1], "__complete"))) {
        int skipped = kubectl_asks ? 1 : 2;
        complete_words(&cli, all_commands, global_flags, argv + skipped, (size_t)(argc - skipped));
        return EXIT_SUCCESS;
    }
    AUTO(string_list_clear) StringList names = possible_names(argc, argv);
    const Command *command = find_command(&names);

    Error error = {0};
    int r = command ? run_with_command(&cli, argc, argv, command, &error)
                    : run_without_command(&cli, argc, argv, &names, &error);
    if ((fflush(stdout) != 0 || ferror(stdout)) && r >= 0)
        r = error_set_errno(&error, errno, "cannot write the output");
    if (r == -USAGE_ERRNO) {
        log_error("%s (see `%s %s%s--help`)", error.message, cli.program, command ? command->name : "",
                  command ? " " : "");
        return EXIT_USAGE;
    }
    if (r < 0)
        log_error("%s", error.message);
    /* A shell ends its script or loop only if the program has died of the signal. */
    if (cli.interrupted_by)
        raise(cli.interrupted_by);
    return r < 0 ? EXIT_FAILURE : r;
}
