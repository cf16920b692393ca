#include "cli/explain/advice.h"

#include "lib/api/cluster.h"
#include "lib/api/names.h"
#include "lib/base/text.h"

const ReasonRow reason_rows[] = {
#define ROW(section, reasons, meaning, ...) \
    {SECTION_##section, #section, (const Reason[]){reasons REASON_NONE}, meaning, {__VA_ARGS__}},
#define NAME(name) REASON_##name,
#define AGAIN(name) REASON_##name,
#include "lib/api/reasons.def"
    {0},
};

const Advice *advice_find(ReasonSection section, Reason reason) {
    for (const ReasonRow *row = reason_rows; row->section; row++)
        for (const Reason *each = row->reasons; row->section == section && *each; each++)
            if (*each == reason && row->advice.text)
                return &row->advice;
    return NULL;
}

size_t advice_placeholder_length(const char *text) {
    size_t letters = *text == '{' ? strspn(text + 1, "abcdefghijklmnopqrstuvwxyz") : 0;
    return letters > 0 && text[letters + 1] == '}' ? letters + 2 : 0;
}
