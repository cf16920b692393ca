/* What a profile may hold, and its version. */
#include "tests/unit/unit.h"

#include "agent/profiles/validate.h"

#define HOOK(stage, name, script) "{'stage': '" stage "', 'name': '" name "', 'script': '" script "'}"
#define HOOKS(...) "'hooks': [" __VA_ARGS__ "]"
#define SH "#!/bin/sh\\n"

static Profile profile_of(const char *spec) {
    Profile profile = {0};
    AUTO(free) char *members = xasprintf("'spec': {%s}", spec);
    decode_overlaid(&profile_schema, "{}", members, &profile);
    return profile;
}

static const struct {
    const char *spec;
    const char *complaint; /* NULL if it is valid */
    bool without_provisioning;
} cases[] = {
    {""},
    {"'settings': {'checks': {'requiredUnits': ['a.service'], 'sysctls': {'vm.swappiness': 0}}}", NULL, true},
    {HOOKS(HOOK("inspect", "a", SH) "," HOOK("release", "a", ""))},
    {"'settings': {'name': 'n01'}", "spec.settings: only the host's own agent.yaml can set name"},
    {"'settings': {'nodeName': 'n01'}", "can set nodeName"},
    {"'settings': {'provisioning': true}", "can set provisioning"},
    {"'settings': {'cheks': {}}", "spec.settings: unknown key \"cheks\""},
    {"'settings': {'heartbeat': {'intervalSeconds': 0}}", "spec.settings: intervalSeconds must be from 1 to 1200"},
    {"'settings': {'checks': {'requiredUnits': 'a.service'}}", "requiredUnits must be a list"},
    {"'settings': {'hooks': {'environment': {'A': 'b'}}}", "hooks.environment, which can run code", true},
    {"'settings': {'bootstrap': {'environment': {'A': 'b'}}}", "bootstrap.environment, which can run code", true},
    {HOOKS(HOOK("release", "a", "")), "it has hooks, and the host has provisioning: false", true},
    {HOOKS(HOOK("../inspect", "a", SH)), "no stage \"../inspect\""},
    {HOOKS(HOOK("inspect", "a/b", SH)), "\"a/b\" is not a name"},
    {HOOKS(HOOK("inspect", "..", SH)), "\"..\" is not a name"},
    {HOOKS(HOOK("inspect", "", SH)), "\"\" is not a name"},
    {HOOKS(HOOK("inspect", "a.bak", SH)), "like a backup"},
    {HOOKS(HOOK("inspect", "a", SH) "," HOOK("inspect", "a", SH)), "inspect.d/a is there twice"},
    {HOOKS(HOOK("prepare", "a", "#!/bin/sh\\r\\n")), "spec.hooks: prepare.d/a has Windows line ends (CRLF)"},
    {HOOKS(HOOK("prepare", "a", "\\ufeff" SH)), "byte-order mark"},
    {HOOKS(HOOK("prepare", "a", "true")), "does not start with #!"},
};

TEST(a_profile_is_judged_as_the_files_would_be) {
    FOR_EACH_IN_ARRAY(each, cases) {
        AUTO(profile_clear) Profile profile = profile_of(each->spec);
        Error error = {"valid"};
        int r = profile_validate(&profile.content, !each->without_provisioning, &error);
        assert_contains(error.message, each->complaint ?: "valid");
        assert_int_equal(r < 0, each->complaint != NULL);
    }
}

TEST(sizes_are_limited) {
    AUTO(free) char *script = xasprintf("#!%*s", PROFILE_MAX_SCRIPT_BYTES - 1, "");
    Error error;
    ProfileContent content = {.hooks = {&(ProfileHook){(char *)"inspect", (char *)"a", script}, 1}};
    assert_int_equal(profile_validate(&content, true, &error), -EFBIG);
    script[PROFILE_MAX_SCRIPT_BYTES] = '\0';
    assert_int_equal(profile_validate(&content, true, &error), 0);

    json_auto_t *settings = json_pack("{s:{s:{s:s}}}", "hooks", "environment", "A", script);
    assert_int_equal(profile_validate(&(ProfileContent){settings}, true, &error), -EFBIG);
}

TEST(refused_settings_leave_no_trace) {
    AUTO(agent_config_clear) AgentConfig config = {0};
    agent_config_set_defaults(&config);
    json_auto_t *settings = json_from("{'checks': {'minCPUs': 64, 'minMemory': 'plenty'}}");
    assert_int_equal(profile_apply(settings, false, true, &config, NULL), -EINVAL);
    assert_int_equal(config.hardware.checks.min_cpus, 1);
}

static bool have_one_version(const char *spec, const char *other_spec) {
    AUTO(profile_clear) Profile a = profile_of(spec), b = profile_of(other_spec);
    return streq(profile_version(&a.content).text, profile_version(&b.content).text);
}

TEST(the_version_follows_the_content_alone) {
    assert_true(have_one_version("'settings': {'a': 1, 'b': 2}",
                                 "'settings': {'b': 2, 'a': 1}, 'hostSelector': {'matchLabels': {'rack': 'a'}}"));
    assert_false(have_one_version("'settings': {'a': 1}", "'settings': {'a': 2}"));
    assert_false(have_one_version(HOOKS(HOOK("inspect", "a", SH)), HOOKS(HOOK("inspect", "a", SH ":"))));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_profile_is_judged_as_the_files_would_be),
        cmocka_unit_test(sizes_are_limited),
        cmocka_unit_test(refused_settings_leave_no_trace),
        cmocka_unit_test(the_version_follows_the_content_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
