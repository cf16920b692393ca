/* An object as it is named on the command line. */
#pragma once

#include "lib/base/error.h"

typedef enum SubjectType {
    SUBJECT_HOST,
    SUBJECT_MACHINE,
    SUBJECT_DEPLOYMENT,
    SUBJECT_CLUSTER,
    SUBJECT_OPERATION,
} SubjectType;
extern const char *const subject_type_names[];

/* What the user asks about. It borrows its strings. */
typedef struct Subject {
    SubjectType type;
    const char *namespace;
    const char *name;
} Subject;

/* Takes "TYPE/NAME", "TYPE NAME", or a host's bare name. A type may be spelt in any way that kubectl knows. */
MUST_USE int subject_parse(const char *const *arguments, size_t count, Subject *ret, Error *error);
