/* Advice for a variable that is another provider's, or is misspelt. */
#pragma once

/* The one of ours that comes nearest in meaning. Borrowed. */
const char *variable_nearest(const char *name);
