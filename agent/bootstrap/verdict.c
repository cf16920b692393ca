#include "agent/bootstrap/verdict.h"

#include "agent/cloud_config/data.h"
#include "lib/api/reason.h"

#define MAX_FAILURES_NAMED 3
#define EXIT_NOT_FOUND 127 /* a shell's */

void run_summary_clear(RunSummary *summary) {
    FOR_EACH(failure, &summary->failures)
        free(failure->step);
    free(summary->failures.items);
    free(summary->abort_step);
    free(summary->abort_message);
    *summary = (RunSummary){0};
}

/* The command that should have written the sentinel, or else the last that counts. */
static const CommandFailure *find_culprit(const RunSummary *summary) {
    const CommandFailure *culprit = NULL;
    FOR_EACH(failure, &summary->failures) {
        if (failure->names_sentinel)
            return failure;
        if (summary->names_sentinel || failure->ended_script)
            culprit = failure;
    }
    return culprit;
}

static BootstrapVerdict succeed(const RunSummary *summary, const StringList *warnings) {
    AUTO(string_list_clear) StringList parts = {0};
    FOR_EACH(warning, warnings)
        string_list_add(&parts, *warning);
    size_t count = summary->failures.count;
    for (size_t i = 0; i < count && i < MAX_FAILURES_NAMED; i++) {
        const CommandFailure *failure = &summary->failures.items[i];
        string_list_take(&parts, xasprintf("%s exited with status %d", failure->step, failure->exit_status));
    }
    if (count > MAX_FAILURES_NAMED)
        string_list_take(&parts, xasprintf("%zu more failed", count - MAX_FAILURES_NAMED));
    if (summary->abort_code < 0)
        string_list_take(&parts, xasprintf("%s: %s", summary->abort_step, summary->abort_message));

    BootstrapVerdict verdict = {.succeeded = true};
    verdict.outcome.reason =
        xstrdup(reason_name(parts.count > 0 ? REASON_BootstrappedWithWarnings : REASON_Bootstrapped));
    verdict.outcome.message = parts.count > 0 ? string_list_join(&parts, "; ") : NULL;
    return verdict;
}

static BootstrapVerdict fail(Reason reason, const char *step, const char *message) {
    return (BootstrapVerdict){
        .outcome = {.reason = xstrdup(reason_name(reason)), .step = xstrdup(step), .message = xstrdup(message)}};
}

static Reason abort_reason(int code) {
    if (code == -ETIMEDOUT)
        return REASON_BootstrapTimedOut;
    return code == -ECANCELED ? REASON_BootstrapInterrupted : REASON_BootstrapFailed;
}

BootstrapVerdict verdict_reach(const RunSummary *summary, const StringList *warnings) {
    const CommandFailure *culprit = find_culprit(summary);
    if (summary->names_sentinel ? summary->sentinel_exists : !culprit && summary->abort_code == 0)
        return succeed(summary, warnings);
    if (summary->abort_code < 0)
        return fail(abort_reason(summary->abort_code), summary->abort_step, summary->abort_message);
    if (!culprit)
        return fail(REASON_SentinelMissing, NULL, "no command failed, but none wrote " BOOTSTRAP_SENTINEL);

    AUTO(free) char *message =
        xasprintf("a command %s%s", culprit->exit_status == EXIT_NOT_FOUND ? "was not found" : "failed",
                  summary->names_sentinel ? ", and the sentinel file was not written" : "");
    BootstrapVerdict verdict = fail(REASON_BootstrapFailed, culprit->step, message);
    verdict.outcome.exit_status = (OptionalInt){true, culprit->exit_status};
    verdict.log_size = culprit->log_size;
    return verdict;
}
