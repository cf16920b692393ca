#include "cli/common/interrupts.h"

static int on_signal(UNUSED sd_event_source *source, const struct signalfd_siginfo *info, void *userdata) {
    Interrupts *interrupts = userdata;
    interrupts->cli->interrupted_by = (int)info->ssi_signo;
    sigprocmask(SIG_UNBLOCK, &interrupts->caught, NULL);
    return 0;
}

/* As nohup arranges. Blocked, such a signal would be delivered after all. */
static bool is_ignored(int number) {
    struct sigaction action;
    return sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN;
}

int interrupts_catch(Interrupts *interrupts, Cli *cli, Error *error) {
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP};
    interrupts->cli = cli;
    sigemptyset(&interrupts->caught);
    FOR_EACH_IN_ARRAY(number, signals) {
        if (is_ignored(*number))
            continue;
        sigaddset(&interrupts->caught, *number);
        sigprocmask(SIG_BLOCK, &interrupts->caught, NULL);
        int r = sd_event_add_signal(cli->loop, LIST_APPEND(&interrupts->sources), *number, on_signal, interrupts);
        if (r < 0)
            return error_set_errno(error, r, "cannot listen for signals");
    }
    return 0;
}

void interrupts_clear(Interrupts *interrupts) {
    FOR_EACH(source, &interrupts->sources)
        sd_event_source_disable_unref(*source);
    free(interrupts->sources.items);
    if (interrupts->cli)
        sigprocmask(SIG_UNBLOCK, &interrupts->caught, NULL);
}
