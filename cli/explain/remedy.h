/* What to do about a checkpoint that is not passed. Commands come from our tables, never from a host's text. */
#pragma once

#include "cli/explain/checkpoints.h"

/* Sets the finding's remedy, if one is known. */
void remedy_suggest(Finding *finding, const Checkpoint *kind, const Related *related);
/* The command with its placeholders replaced, allocated; NULL if a name is lacking. */
char *remedy_fill_in(const char *command, const Related *related);
