/* Runs histories in several processes, or replays one with its trace. See docs/testing.md. */
#include <inttypes.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/base/flags.h"
#include "lib/base/program.h"
#include "lib/base/text.h"
#include "tests/simulation/history.h"
#include "tests/simulation/invariants.h"
#include "tests/simulation/sabotage.h"
#include "tests/simulation/scheduler.h"

static const Flag flags[] = {
    {"histories", 0, "N", "how many to run (default: 100000)"},
    {"from", 0, "SEED", "the first seed (default: 1)"},
    {"jobs", 'j', "N", "how many processes to use (default: 1)"},
    {"keep-going", 'k', NULL, "list every seed that fails, without a trace"},
    {"replay", 0, "SEED", "run one history, and print its trace"},
    {"sabotage", 0, "WHAT",
     "take away resource-versions, records, order-records, boot-ids, drain, restarts, early-success, kept-disks or "
     "replicas"},
    {"help", 'h', NULL, "print this help"},
    {0},
};

typedef struct Options {
    int64_t histories, from, jobs, replay;
    bool keep_going;
} Options;

/* In memory that the parent shares, so that it knows the seed even of a crash. */
typedef struct Progress {
    int64_t seed, histories, failures;
    uint64_t steps;
    Tally tally;
} Progress;

static int read_number(const CommandLine *line, const char *name, int64_t *number, Error *error) {
    const char *text = command_line_value(line, name);
    if (text && (!text_parse_int(text, 10, number) || *number < 1 || *number > INT64_MAX / 2))
        return error_set(error, EINVAL, "--%s takes a number from 1 up", name);
    return 0;
}

static int read_options(const CommandLine *line, Options *options, Error *error) {
    *options = (Options){100000, 1, 1, .keep_going = command_line_has(line, "keep-going")};
    int chosen = enum_from_name(sabotage_names, command_line_value(line, "sabotage") ?: "");
    if (chosen < 0 || line->arguments.count > 0)
        return error_set(error, EINVAL, "an unknown sabotage or argument: see --help");
    sabotage = (Sabotage)chosen;
    return read_number(line, "histories", &options->histories, error)
               ?: read_number(line, "from", &options->from, error)
               ?: read_number(line, "jobs", &options->jobs, error)
                      ?: read_number(line, "replay", &options->replay, error);
}

static int replay(int64_t seed) {
    setvbuf(stdout, NULL, _IOLBF, 0);
    tracing = true;
    AUTO(free) char *violation = history_run((uint64_t)seed);
    printf("seed %" PRId64 ": %s\n", seed, violation ?: "all invariants hold, and it settles");
    return violation ? EXIT_FAILURE : EXIT_SUCCESS;
}

static void work(const Options *options, int64_t job, Progress *progress) {
    uint64_t earlier_steps = scheduler_steps();
    for (int64_t i = job; i < options->histories && (options->keep_going || !progress->failures); i += options->jobs) {
        progress->seed = options->from + i;
        AUTO(free) char *violation = history_run((uint64_t)progress->seed);
        if (violation && options->keep_going)
            dprintf(STDOUT_FILENO, "seed %" PRId64 ": %s\n", progress->seed, violation);
        progress->failures += violation != NULL;
        progress->histories++;
    }
    progress->steps = scheduler_steps() - earlier_steps;
    progress->tally = tally;
}

static void add_progress(Progress *sum, const Progress *part) {
    sum->histories += part->histories;
    sum->failures += part->failures;
    sum->steps += part->steps;
    sum->tally.writes += part->tally.writes;
    sum->tally.claims += part->tally.claims;
    sum->tally.bootstraps += part->tally.bootstraps;
    sum->tally.links += part->tally.links;
    sum->tally.restores += part->tally.restores;
    sum->tally.resets += part->tally.resets;
    sum->tally.operations += part->tally.operations;
    sum->tally.reuses += part->tally.reuses;
}

static int run_all(const Options *options) {
    Progress *all =
        mmap(NULL, (size_t)options->jobs * sizeof *all, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    must_allocate(all == MAP_FAILED ? NULL : all);
    AUTO(free) pid_t *workers = xcalloc((size_t)options->jobs, sizeof(pid_t));
    for (int64_t job = 0; job < options->jobs; job++) {
        workers[job] = fork();
        if (workers[job] == 0) {
            work(options, job, &all[job]);
            return EXIT_SUCCESS;
        }
    }

    Progress sum = {0};
    for (int64_t job = 0; job < options->jobs; job++) {
        int status;
        if (workers[job] < 0 || waitpid(workers[job], &status, 0) < 0 || status != 0) {
            printf("seed %" PRId64 ": the process died\n", all[job].seed);
            sum.failures++;
        } else if (all[job].failures && !sum.seed) {
            sum.seed = all[job].seed;
        }
        add_progress(&sum, &all[job]);
    }
    if (sum.seed && !options->keep_going) {
        replay(sum.seed);
        return EXIT_FAILURE;
    }
    printf("%" PRId64 " histories, %" PRId64 " failed: %" PRIu64 " steps, %" PRIu64 " writes, %" PRIu64
           " claims, %" PRIu64 " bootstraps, %" PRIu64 " links, %" PRIu64 " restores, %" PRIu64 " resets, %" PRIu64
           " reboots by operations, %" PRIu64 " kept disks used again\n",
           sum.histories, sum.failures, sum.steps, sum.tally.writes, sum.tally.claims, sum.tally.bootstraps,
           sum.tally.links, sum.tally.restores, sum.tally.resets, sum.tally.operations, sum.tally.reuses);
    return sum.failures ? EXIT_FAILURE : EXIT_SUCCESS;
}

int main(int argc, char **argv) {
    Error error;
    Options options;
    AUTO(command_line_clear) CommandLine line = {0};
    if (command_line_parse(&line, argc, argv, flags, NULL, &error) < 0 || read_options(&line, &options, &error) < 0) {
        fprintf(stderr, "simulate: %s\n", error.message);
        return EXIT_USAGE;
    }
    if (command_line_has(&line, "help")) {
        puts("Usage: ./dev simulate [OPTION...]\n");
        flags_print_help(flags);
        return EXIT_SUCCESS;
    }
    histories_init();
    int status = options.replay ? replay(options.replay) : run_all(&options);
    histories_clear();
    return status;
}
