/* What to do about a checkpoint that is not passed. Commands come from a table here, never from a host's text. */
#pragma once

#include "cli/explain/checkpoints.h"

/* Sets the finding's remedy, if one is known. */
void remedy_suggest(Finding *finding, const Checkpoint *kind, const Related *related);
