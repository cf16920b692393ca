#include "agent/profiles/keeper.h"

#include "agent/profiles/layers.h"
#include "agent/profiles/round.h"
#include "agent/work/job.h"
#include "agent/work/record.h"
#include "lib/base/log.h"
#include "lib/base/random.h"
#include "lib/base/text.h"

#define FIRST_BACKOFF MILLISECONDS(250)
#define LONGEST_BACKOFF SECONDS(60)
#define CHECKS_POLL MILLISECONDS(100)
#define LONGEST_WAIT_FOR_CHECKS SECONDS(300) /* hooks that take longer than their interval never rest */
#define TIDY_RETRY SECONDS(60)

struct ProfileKeeper {
    ProfileKeeperOptions options;
    char *state_dir;
    ConfigFiles files;
    ProfileStore store;
    Layers layers; /* but for its `config`, which is the daemon's */

    KubeClient *client; /* NULL while the orders are not known */
    char *namespace;
    ProfileOrderList orders;
    Round *round;
    ProfileResultList problems;
    unsigned failures;
    Timer retry_timer;

    ProfileResultList results;
    Usec checks_deadline; /* 0 unless the results wait for the checks */
    Timer results_timer;
    Timer tidy_timer;
};

static void merge(ProfileKeeper *keeper) {
    layers_clear(&keeper->layers);
    keeper->layers = layers_merge(keeper->state_dir, &keeper->store, &keeper->files);
    agent_config_clear(keeper->options.config);
    *keeper->options.config = TAKE(keeper->layers.config);
}

static void update_results(ProfileKeeper *keeper) {
    ProfileResultList *results = &keeper->results;
    schema_clear_list(&profile_result_schema, results);
    FOR_EACH(stored, &keeper->store.profiles) {
        const char *left_out = string_map_get(&keeper->layers.left_out, stored->name);
        const ProfileResult *problem = profile_problems_find(&keeper->problems, stored->name);
        if (problem)
            profile_problems_add(results, stored->name, problem->refused_version, problem->message);
        else
            profile_problems_add(results, stored->name, left_out ? stored->version : NULL, left_out);
        if (!left_out)
            results->items[results->count - 1].version = xstrdup(stored->version);
    }
    FOR_EACH(problem, &keeper->problems)
        if (!profile_store_find(&keeper->store, problem->name))
            schema_copy(&profile_result_schema, problem, LIST_APPEND(results));
}

/* A host can be claimed once it reports a profile, so the checks that the profile brings must have had their say. */
static void on_results_due(void *userdata) {
    ProfileKeeper *keeper = userdata;
    if (clock_monotonic() < keeper->checks_deadline && keeper->options.is_checking(keeper->options.userdata)) {
        timer_start(&keeper->results_timer, CHECKS_POLL);
        return;
    }
    if (TAKE(keeper->checks_deadline))
        timer_start(&keeper->tidy_timer, 0);
    update_results(keeper);
    keeper->options.changed(keeper->options.userdata);
}

static bool has_job(const ProfileKeeper *keeper, const char *name) {
    AUTO(free) char *folder = xasprintf("%s/%s", keeper->state_dir, name);
    pid_t runner;
    return job_is_offered(folder) || job_find_runner(folder, &runner);
}

/* A job or a round of inspect hooks may still need old scripts, and a round of ours new ones. */
static void on_tidy_due(void *userdata) {
    ProfileKeeper *keeper = userdata;
    Error error;
    if (keeper->round || keeper->checks_deadline || has_job(keeper, ASSIGNMENTS_FOLDER) ||
        has_job(keeper, OPERATIONS_FOLDER))
        timer_start(&keeper->tidy_timer, TIDY_RETRY);
    else if (profile_store_tidy(keeper->state_dir, &keeper->store, &error) < 0)
        log_warning("%s", error.message);
}

static void blame_profiles(ProfileKeeper *keeper, const ProfileStore *store, const Error *error) {
    FOR_EACH(profile, &store->profiles)
        if (!profile_problems_find(&keeper->problems, profile->name))
            profile_problems_add(&keeper->problems, profile->name, NULL, error->message);
}

static int compare_names(const void *a, const void *b) {
    return strcmp(((const StoredProfile *)a)->name, ((const StoredProfile *)b)->name);
}

/* Only what is on disk comes into force, so that a restart changes nothing. Returns whether anything did. */
static bool switch_store(ProfileKeeper *keeper, ProfileStore *next) {
    LIST_SORT(&next->profiles, compare_names);
    if (schema_equal(&profile_store_schema, next, &keeper->store))
        return false;
    Error error;
    if (profile_store_write(keeper->state_dir, next, &error) < 0) {
        blame_profiles(keeper, next, &error);
        blame_profiles(keeper, &keeper->store, &error);
        return false;
    }
    profile_store_clear(&keeper->store);
    keeper->store = TAKE(*next);
    merge(keeper);
    log_info("the profiles have changed; this host has %zu", keeper->store.profiles.count);
    return true;
}

static bool has_passing_problem(const ProfileKeeper *keeper) {
    FOR_EACH(problem, &keeper->problems)
        if (!problem->refused_version)
            return true;
    return false;
}

static void on_round_done(RoundResult *result, void *userdata) {
    ProfileKeeper *keeper = userdata;
    schema_clear_list(&profile_result_schema, &keeper->problems);
    keeper->problems = TAKE(result->problems);
    bool has_switched = switch_store(keeper, &result->store);
    round_free(TAKE(keeper->round));

    keeper->failures = has_passing_problem(keeper) ? keeper->failures + 1 : 0;
    if (keeper->failures > 0)
        timer_start(&keeper->retry_timer, random_backoff(keeper->failures, FIRST_BACKOFF, LONGEST_BACKOFF));
    timer_start(&keeper->results_timer, 0);
    if (has_switched) {
        keeper->checks_deadline = clock_monotonic() + LONGEST_WAIT_FOR_CHECKS;
        keeper->options.reconfigured(keeper->options.userdata);
    }
}

/* In place of any that is under way. */
static void start_round(void *userdata) {
    ProfileKeeper *keeper = userdata;
    round_free(TAKE(keeper->round));
    timer_stop(&keeper->retry_timer);
    if (!keeper->client || keeper->orders.count + keeper->store.profiles.count + keeper->problems.count == 0)
        return;
    const RoundInput input = {
        .client = keeper->client,
        .namespace = keeper->namespace,
        .orders = &keeper->orders,
        .state_dir = keeper->state_dir,
        .store = &keeper->store,
        .problems = &keeper->problems,
        .provisioning = keeper->options.config->work.provisioning,
    };
    keeper->round = round_start(&input, on_round_done, keeper);
}

/* The controller lists the profiles in every status that it writes for an approved host. */
static bool lists_its_profiles(const Host *host) {
    return host && host->spec.user && host->status.phase && host->status.observed_generation == host->meta.generation &&
           host->status.profiles.count <= PROFILES_MAX_ON_A_HOST;
}

static bool are_same_orders(const ProfileOrderList *a, const ProfileOrderList *b) {
    for (size_t i = 0; i < a->count && a->count == b->count; i++)
        if (!schema_equal(&profile_order_schema, &a->items[i], &b->items[i]))
            return false;
    return a->count == b->count;
}

void profile_keeper_set_host(ProfileKeeper *keeper, const Host *host, KubeClient *client) {
    client = lists_its_profiles(host) ? client : NULL;
    if (client == keeper->client && (!client || are_same_orders(&host->status.profiles, &keeper->orders)))
        return;
    round_free(TAKE(keeper->round));
    keeper->client = client;
    keeper->failures = 0;
    schema_clear_list(&profile_order_schema, &keeper->orders);
    if (client) {
        string_set(&keeper->namespace, host->meta.namespace);
        FOR_EACH(order, &host->status.profiles)
            if (order->name && order->version)
                schema_copy(&profile_order_schema, order, LIST_APPEND(&keeper->orders));
    }
    start_round(keeper);
}

int profile_keeper_reload(ProfileKeeper *keeper, Error *error) {
    ConfigFiles files = {0};
    int r = config_files_read(keeper->options.config_path, &files, error);
    if (r < 0)
        return r;
    config_files_clear(&keeper->files);
    keeper->files = files;
    merge(keeper);
    /* What was refused may do now. */
    schema_clear_list(&profile_result_schema, &keeper->problems);
    if (!keeper->checks_deadline)
        update_results(keeper);
    start_round(keeper);
    return 0;
}

ProfileKeeper *profile_keeper_new(sd_event *loop, const ProfileKeeperOptions *options) {
    ProfileKeeper *keeper = NEW(ProfileKeeper);
    keeper->options = *options;
    /* The runner has another working directory. */
    keeper->state_dir = realpath(options->state_dir, NULL) ?: xstrdup(options->state_dir);
    timer_init(&keeper->retry_timer, loop, start_round, keeper);
    timer_init(&keeper->results_timer, loop, on_results_due, keeper);
    timer_init(&keeper->tidy_timer, loop, on_tidy_due, keeper);
    Error error;
    if (profile_store_read(keeper->state_dir, &keeper->store, &error) < 0)
        log_warning("no profile applies until it has been fetched again: %s", error.message);
    return keeper;
}

void profile_keeper_free(ProfileKeeper *keeper) {
    if (!keeper)
        return;
    round_free(keeper->round);
    timer_clear(&keeper->retry_timer);
    timer_clear(&keeper->results_timer);
    timer_clear(&keeper->tidy_timer);
    schema_clear_list(&profile_order_schema, &keeper->orders);
    schema_clear_list(&profile_result_schema, &keeper->problems);
    schema_clear_list(&profile_result_schema, &keeper->results);
    layers_clear(&keeper->layers);
    profile_store_clear(&keeper->store);
    config_files_clear(&keeper->files);
    free(keeper->namespace);
    free(keeper->state_dir);
    free(keeper);
}

const StringMap *profile_keeper_hooks(const ProfileKeeper *keeper) {
    return &keeper->layers.hooks;
}

void profile_keeper_describe(const ProfileKeeper *keeper, ReportStatus *report) {
    string_list_add(&report->capabilities, CAPABILITY_PROFILES);
    FOR_EACH(result, &keeper->results)
        schema_copy(&profile_result_schema, result, LIST_APPEND(&report->profiles));
}
