/* The flags that cluster-api-operator gives every provider, and that have nothing to tune here. */
#pragma once

/* Takes them out of `argv` with a line in the log, and returns how many words are left. */
int operator_flags_drop_ignored(int argc, char **argv);
