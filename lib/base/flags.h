/* Command lines, from a table that also gives the --help text. Flags may come before, between or after arguments. */
#pragma once

#include "lib/base/error.h"
#include "lib/base/list.h"

/* A table of them ends with {0}. */
typedef struct Flag {
    const char *name;
    char letter;            /* 0 for none */
    const char *value_name; /* "FILE"; NULL for a switch, which takes only =true and =false */
    const char *help;
} Flag;

typedef struct FlagUse {
    const Flag *flag;
    const char *value;
} FlagUse;

/* Borrows its strings from `argv`. */
typedef struct CommandLine {
    LIST_OF(FlagUse) flags;
    LIST_OF(const char *) arguments;
} CommandLine;

/* Adds what `argv` holds after its first word to `line`. `more` is a second table, or NULL. */
MUST_USE int command_line_parse(CommandLine *line, int argc, char **argv, const Flag *flags, const Flag *more,
                                Error *error);
void command_line_clear(CommandLine *line);
DEFINE_AUTO_CLEAR(CommandLine, command_line_clear)

bool command_line_has(const CommandLine *line, const char *name);
/* The value of the flag's last use, or NULL. */
const char *command_line_value(const CommandLine *line, const char *name);
/* The values of all its uses. */
StringList command_line_values(const CommandLine *line, const char *name);

/* The flag that is spelt "--name" or "-n", or NULL. The table may be NULL too. */
const Flag *flags_find(const Flag *flags, const char *word);
void flags_print_help(const Flag *flags);
