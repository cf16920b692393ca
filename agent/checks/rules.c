#include "agent/checks/rules.h"

#include "agent/hooks/findings.h"
#include "lib/base/text.h"

#define MAX_LISTED 5

void check_set(Check *check, CheckResult result, const char *remedy, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    AUTO(free) char *message = xvasprintf(format, arguments);
    va_end(arguments);
    check->result = result;
    string_take(&check->message, text_clean_line(message, CHECK_MAX_MESSAGE_BYTES));
    string_take(&check->remedy, text_clean_line(remedy, CHECK_MAX_REMEDY_BYTES));
}

char *check_list_some(const StringList *items, const char *separator) {
    StringList first = {items->items, items->count < MAX_LISTED ? items->count : MAX_LISTED};
    AUTO(free) char *text = string_list_join(&first, separator);
    return first.count == items->count ? TAKE(text)
                                       : xasprintf("%s%sand %zu more", text, separator, items->count - first.count);
}
