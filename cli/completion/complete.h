/* Shell completion, worked out from the tables of commands and flags. The scripts beside this file only relay it. */
#pragma once

#include "cli/common/command.h"

/* `words` are those after the program's name, up to the one being typed, which may be empty. Prints a candidate a
 * line, then ":0" if file names fit or ":4" if they do not: the form in which kubectl asks its plugins too. */
void complete_words(Cli *cli, const Command *const *commands, const Flag *global_flags, char **words, size_t count);

extern const Command completion_command;

/* Made from the scripts by the build. */
extern const char completion_script_bash[];
extern const char completion_script_zsh[];
