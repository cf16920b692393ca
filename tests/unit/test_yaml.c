#include "tests/unit/unit.h"

#include "lib/base/buffer.h"
#include "lib/base/yaml_schema.h"

typedef struct Settings {
    char *name;
    int64_t count;
    bool enabled;
    StringList words;
    StringMap labels;
} Settings;

/* clang-format off */
static DEFINE_SCHEMA(settings_schema, Settings,
    FIELD(Settings, name, "name"),
    FIELD(Settings, count, "count"),
    FIELD(Settings, enabled, "enabled"),
    FIELD(Settings, words, "words"),
    FIELD(Settings, labels, "labels"));
/* clang-format on */

static int load(const char *text, Settings *settings, Error *error) {
    AUTO(yaml_tree_clear) YamlNode root = {0};
    return yaml_tree_parse("f.yaml", text, strlen(text), 0, &root, error)
               ?: yaml_schema_load(&settings_schema, &root, UNKNOWN_KEYS_REFUSED, settings, error);
}

static void assert_refused(const char *text, const char *message) {
    Error error;
    Settings settings = {0};
    assert_true(load(text, &settings, &error) < 0);
    assert_contains(error.message, message);
    schema_clear(&settings_schema, &settings);
}

TEST(files_as_people_save_them_give_one_result) {
    static const char *const forms[] = {
        "name: 010\ncount: 3\nenabled: true\nwords: [a, a]\n",
        "\xef\xbb\xbfname: 010\r\ncount: 3\r\n\r\nenabled: True\r\nwords:\r\n- a\r\n- a",
        "# settings\n---\n\nname: '010'  \ncount: \"3\"\nenabled: yes\nwords: [&w a, *w]\nlabels:\n---\n",
        "{\n\t\"name\": \"010\",\n\t\"count\": 3,\n\t\"enabled\": true,\n\t\"words\": [\"a\", \"a\"]\n}",
    };
    FOR_EACH_IN_ARRAY(form, forms) {
        Settings settings = {0};
        assert_int_equal(load(*form, &settings, NULL), 0);
        json_auto_t *json = schema_encode(&settings_schema, &settings);
        assert_json(json, "{'name': '010', 'count': 3, 'enabled': true, 'words': ['a', 'a']}");
        schema_clear(&settings_schema, &settings);
    }
}

TEST(a_later_file_is_laid_over_an_earlier_one) {
    Settings settings = {0};
    assert_int_equal(load("{name: a, count: 1, words: [x, y], labels: {p: 1, q: 1}}", &settings, NULL), 0);
    assert_int_equal(load("", &settings, NULL), 0);
    assert_int_equal(load("{count: 2, words: [z], labels: {q: 2}}", &settings, NULL), 0);
    json_auto_t *json = schema_encode(&settings_schema, &settings);
    assert_json(json, "{'name': 'a', 'count': 2, 'words': ['z'], 'labels': {'p': '1', 'q': '2'}}");
    schema_clear(&settings_schema, &settings);
}

TEST(errors_name_file_line_and_cause) {
    assert_refused("name: a\nnmae: b\n", "f.yaml:2: unknown key \"nmae\" (known here: name, count,");
    assert_refused("\ncount: many\n", "f.yaml:2: count must be a whole number, not \"many\"");
    assert_refused("name: a\r\nname: b\r\n", "f.yaml:2: the key \"name\" appears twice");
    assert_refused("words:\n\t- a\n", "f.yaml:2: found character that cannot start any token");
    assert_refused("count: 1\nname: caf\xe9\n", "f.yaml:2: ");
    assert_refused("name: \"a\\0b\"\n", "f.yaml:1: name must be text");
    assert_refused("name: a\n---\nname: b\n", "f.yaml:3: a second document");
    assert_refused("- name\n", "f.yaml:1: this must be a mapping");
    assert_refused("words: &self [*self]\n", "f.yaml:1: this alias names no earlier anchor");
}

TEST(limits_are_kept) {
    AUTO(buffer_clear) Buffer deep = {0};
    for (int i = 0; i < 100000; i++)
        buffer_append_text(&deep, "[");
    assert_refused(deep.data, "nested deeper than the limit of 32");

    AUTO(buffer_clear) Buffer laughs = {0};
    buffer_append_text(&laughs, "a0: &a0 ha\n");
    for (int i = 1; i < 25; i++)
        buffer_printf(&laughs, "a%d: &a%d [*a%d, *a%d, *a%d]\n", i, i, i - 1, i - 1, i - 1);
    assert_refused(laughs.data, "more than the limit of 100000 values");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(files_as_people_save_them_give_one_result),
        cmocka_unit_test(a_later_file_is_laid_over_an_earlier_one),
        cmocka_unit_test(errors_name_file_line_and_cause),
        cmocka_unit_test(limits_are_kept),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
