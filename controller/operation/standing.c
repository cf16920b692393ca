#include "controller/operation/standing.h"

#include "lib/base/text.h"

#define MAX_MESSAGE_BYTES 1024

Standing standing_of(HostResult result, Reason reason, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    AUTO(free) char *message = xvasprintf(format, arguments);
    va_end(arguments);
    return (Standing){result, xstrdup(reason_name(reason)), text_clean_line(message, MAX_MESSAGE_BYTES)};
}

Standing standing_from_agent(HostResult result, const WorkResult *said) {
    /* A reason that the schema refuses would block the whole status. */
    Reason fallback = result == RESULT_OPEN     ? REASON_Running
                      : result == RESULT_FAILED ? REASON_HostsFailed
                                                : REASON_Succeeded;
    return standing_of(result, reason_parse(said->reason) ?: fallback, "%s", said->message ?: "");
}

void standing_clear(Standing *standing) {
    free(standing->reason);
    free(standing->message);
    *standing = (Standing){0};
}
