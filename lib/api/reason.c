#include "lib/api/reason.h"

#include "lib/base/list.h"
#include "lib/base/text.h"

static const char *const names[] = {
#define ROW(section, reasons, ...) reasons
#define NAME(name) [REASON_##name] = #name,
#define AGAIN(name)
#include "lib/api/reasons.def"
};

const char *reason_name(Reason reason) {
    return names[reason];
}

Reason reason_parse(const char *name) {
    FOR_EACH_IN_ARRAY(known, names)
        if (streq(*known, name))
            return (Reason)(known - names);
    return REASON_NONE;
}
