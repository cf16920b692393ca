#include "lib/base/flags.h"

#include <getopt.h>
#include <stdio.h>

#include "lib/base/buffer.h"
#include "lib/base/text.h"

/* What getopt_long() returns for a flag is its position, past all that could be a letter. */
#define FIRST_POSITION 256
#define PLAIN_ARGUMENT 1

typedef struct Parser {
    LIST_OF(const Flag *) flags;
    LIST_OF(struct option) options;
    Buffer letters;
} Parser;

static void parser_clear(Parser *parser) {
    free(parser->flags.items);
    free(parser->options.items);
    buffer_clear(&parser->letters);
}
DEFINE_AUTO_CLEAR(Parser, parser_clear)

static void parser_add(Parser *parser, const Flag *table) {
    for (const Flag *flag = table; flag && flag->name; flag++) {
        *LIST_APPEND(&parser->options) =
            (struct option){flag->name, flag->value_name ? required_argument : optional_argument, NULL,
                            FIRST_POSITION + (int)parser->flags.count};
        *LIST_APPEND(&parser->flags) = flag;
        if (flag->letter)
            buffer_printf(&parser->letters, "%c%s", flag->letter, flag->value_name ? ":" : "");
    }
}

static const Flag *parser_find(const Parser *parser, int option) {
    FOR_EACH(flag, &parser->flags)
        if (option && (option == (*flag)->letter || option == FIRST_POSITION + (flag - parser->flags.items)))
            return *flag;
    return NULL;
}

static int refuse(const Parser *parser, const char *word, Error *error) {
    const Flag *flag = parser_find(parser, optopt);
    if (flag)
        return error_set(error, EINVAL, "--%s needs a value", flag->name);
    return optopt ? error_set(error, EINVAL, "unknown option -%c", optopt)
                  : error_set(error, EINVAL, "unknown option %s", word);
}

int command_line_parse(CommandLine *line, int argc, char **argv, const Flag *flags, const Flag *more, Error *error) {
    AUTO(parser_clear) Parser parser = {0};
    buffer_append_text(&parser.letters, "-:");
    parser_add(&parser, flags);
    parser_add(&parser, more);
    *LIST_APPEND(&parser.options) = (struct option){0};

    optind = 0;
    for (int option; (option = getopt_long(argc, argv, parser.letters.data, parser.options.items, NULL)) != -1;) {
        const Flag *flag = parser_find(&parser, option);
        /* kubectl takes -n=NAME too. */
        bool has_equals = flag && optarg && option == flag->letter && optarg[0] == '=';
        if (option == PLAIN_ARGUMENT)
            *LIST_APPEND(&line->arguments) = optarg;
        else if (flag && !flag->value_name && optarg && !streq(optarg, "true") && !streq(optarg, "false"))
            return error_set(error, EINVAL, "--%s takes no value but true or false", flag->name);
        else if (flag)
            *LIST_APPEND(&line->flags) = (FlagUse){flag, has_equals ? optarg + 1 : optarg};
        else
            return refuse(&parser, argv[optind - 1], error);
    }
    for (int i = optind; i < argc; i++)
        *LIST_APPEND(&line->arguments) = argv[i];
    return 0;
}

void command_line_clear(CommandLine *line) {
    free(line->flags.items);
    free(line->arguments.items);
    *line = (CommandLine){0};
}

static const FlagUse *last_use(const CommandLine *line, const char *name) {
    const FlagUse *last = NULL;
    FOR_EACH(use, &line->flags)
        if (streq(use->flag->name, name))
            last = use;
    return last;
}

bool command_line_has(const CommandLine *line, const char *name) {
    const FlagUse *use = last_use(line, name);
    return use && (use->flag->value_name || !streq(use->value, "false"));
}

const char *command_line_value(const CommandLine *line, const char *name) {
    const FlagUse *use = last_use(line, name);
    return use ? use->value : NULL;
}

StringList command_line_values(const CommandLine *line, const char *name) {
    StringList values = {0};
    FOR_EACH(use, &line->flags)
        if (streq(use->flag->name, name))
            string_list_add(&values, use->value);
    return values;
}

const Flag *flags_find(const Flag *flags, const char *word) {
    for (const Flag *flag = flags; flag && flag->name; flag++)
        if (streq(text_after_prefix(word, "--"), flag->name) || (strlen(word) == 2 && word[1] == flag->letter))
            return flag;
    return NULL;
}

void flags_print_help(const Flag *flags) {
    for (const Flag *flag = flags; flag && flag->name; flag++) {
        AUTO(free) char *letter = flag->letter ? xasprintf("-%c,", flag->letter) : xstrdup("");
        AUTO(free) char *form = xasprintf("--%s %s", flag->name, flag->value_name ?: "");
        printf("  %-3s %-22s %s\n", letter, form, flag->help);
    }
}
