/* Every reason that Ferrule gives in a condition, an Event or a status. lib/api/reasons.def is the table. */
#pragma once

typedef enum Reason {
    REASON_NONE, /* there is none, or it is another program's or a newer version's */
#define ROW(section, reasons, ...) reasons
#define NAME(name) REASON_##name,
#define AGAIN(name)
#include "lib/api/reasons.def"
} Reason;

/* NULL for REASON_NONE. */
const char *reason_name(Reason reason);
/* REASON_NONE for NULL, and for a name that is not in the table. */
Reason reason_parse(const char *name);
