#include "tests/unit/unit.h"

#include "lib/base/encoding.h"
#include "lib/base/file.h"
#include "lib/base/map.h"
#include "lib/base/random.h"
#include "lib/kube/meta.h"

TEST(outside_text_is_made_safe) {
    static const struct {
        const char *raw;
        size_t max_bytes;
        const char *clean;
    } cases[] = {
        {"Caf\xc3\xa9 \xf0\x9f\x96\xa5", 99, "Caf\xc3\xa9 \xf0\x9f\x96\xa5"},
        {"a\tb\r\nc", 99, "a b  c"},
        {"\x1b[31mred\x7f", 99, "?[31mred?"},
        {"\xc2\x9b"
         "31m",
         99, "?31m"},                               /* the one-character CSI */
        {"\xff\xc0\x80\xed\xa0\x80", 99, "??????"}, /* a stray byte, an overlong NUL, a surrogate */
        {"ab\xc3", 99, "ab?"},
        {"ab\xc3\xa9", 3, "ab"},
    };
    FOR_EACH_IN_ARRAY(each, cases)
        assert_owned_text(text_clean_line(each->raw, each->max_bytes), each->clean);
    assert_owned_text(text_clean_block("a\r\n\tb\0c", 7, 99), "a\n\tb?c");
}

TEST(quantities) {
    static const struct {
        const char *text;
        int64_t value;
    } valid[] = {
        {"0", 0},
        {"256Gi", INT64_C(256) << 30},
        {"1.5T", 1500000000000},
        {"1.1G", 1100000000},
        {"1e9", 1000000000},
        {"1E", 1000000000000000000},
        {"100m", 1},
    };
    static const char *const invalid[] = {"", "Gi", "-1", "1 Gi", "1GB", "0x10", "+inf", "8Ei", "1e99"};
    int64_t value;
    FOR_EACH_IN_ARRAY(each, valid) {
        assert_true(text_parse_quantity(each->text, &value));
        assert_int_equal(value, each->value);
    }
    FOR_EACH_IN_ARRAY(text, invalid)
        assert_false(text_parse_quantity(*text, &value));

    assert_owned_text(text_format_bytes(INT64_C(32) << 30), "32 GiB");
    assert_owned_text(text_format_bytes(1920383410176), "1.7 TiB");
    assert_owned_text(text_format_bytes(960197124096), "894 GiB");
}

TEST(names_and_label_values) {
    static const char *const invalid[] = {"", "N01", "-a", "a-", "a..b", "a.", "a_b", "a/b", "a\n"};
    FOR_EACH_IN_ARRAY(name, invalid)
        assert_false(text_is_dns_subdomain(*name));
    assert_true(text_is_dns_subdomain("rack1-n01.example.test"));
    assert_false(text_is_dns_label("n01.example.test"));

    assert_owned_text(kube_label_value(" Dell Inc. "), "Dell-Inc");
    assert_owned_text(kube_label_value("2.8.1 (beta_2)"), "2.8.1-beta_2");
    assert_owned_text(kube_label_value("\xc3\xa9/"), NULL);
}

TEST(timestamps) {
    Timestamp when;
    assert_true(timestamp_parse("2026-03-01T01:30:00.25+01:30", &when));
    assert_owned_text(timestamp_format(when), "2026-03-01T00:00:00Z");
    assert_false(timestamp_parse("2026-03-01", &when));
    assert_owned_text(clock_format_micro(SECONDS(1) + 42), "1970-01-01T00:00:01.000042Z");
}

TEST(durations) {
    static const struct {
        const char *text;
        int64_t seconds; /* -1: refused */
    } cases[] = {
        {"0", 0},
        {"15", 15},
        {"90s", 90},
        {"1h30m", 5400},
        {"7d", 604800},
        {"", -1},
        {"s", -1},
        {"1h30", -1},
        {"-1s", -1},
        {"1.5h", -1},
        {"5ms", -1},
        {"20000d", -1},
        {"99999999999999999999s", -1},
    };
    FOR_EACH_IN_ARRAY(each, cases) {
        int64_t seconds;
        assert_int_equal(clock_parse_duration(each->text, &seconds) ? seconds : -1, each->seconds);
    }
}

TEST(a_map_keeps_its_keys_through_removals) {
    static int values[2000];
    AUTO(map_clear) Map map = {0};
    for (int round = 0; round < 3; round++) {
        for (size_t i = 0; i < ARRAY_SIZE(values); i++) {
            AUTO(free) char *key = xasprintf("key-%zu", i);
            if (round == 0)
                assert_null(map_put(&map, key, &values[i]));
            else if (round == 1 && i % 3)
                assert_ptr_equal(map_remove(&map, key), &values[i]);
            else
                assert_ptr_equal(map_get(&map, key), i % 3 ? NULL : &values[i]);
        }
    }
    assert_int_equal(map.count, 667);
}

TEST(backoff_doubles_to_its_limit_with_jitter) {
    Usec lowest = UINT64_MAX, highest = 0;
    for (int i = 0; i < 200; i++) {
        assert_in_range(random_backoff(1, 100, 1000), 50, 100);
        assert_in_range(random_backoff(3, 100, 1000), 200, 400);
        Usec delay = random_backoff(4000000, 100, 1000);
        lowest = delay < lowest ? delay : lowest;
        highest = delay > highest ? delay : highest;
    }
    assert_in_range(lowest, 500, 749);
    assert_in_range(highest, 751, 1000);
}

TEST(base64_and_gzip) {
    AUTO(buffer_clear) Buffer packed = {0};
    AUTO(buffer_clear) Buffer plain = {0};
    assert_int_equal(base64_decode("H4sIAAAAAAAAA8vIB\r\nACsKpPYAgAAAA==\n", &packed, NULL), 0);
    assert_int_equal(gzip_decompress(packed.data, packed.size, 2, &plain, NULL), 0);
    assert_text(plain.data, "hi");
    assert_int_equal(gzip_decompress(packed.data, packed.size, 1, &plain, NULL), -EFBIG);
    assert_int_equal(gzip_decompress(packed.data, packed.size - 5, 99, &plain, NULL), -EINVAL);

    static const char *const invalid[] = {"aGk", "aG!k", "aGk=-more", "aGk=aGk="};
    FOR_EACH_IN_ARRAY(text, invalid)
        assert_int_equal(base64_decode(*text, &plain, NULL), -EINVAL);
}

TEST(a_durable_write_replaces_the_file_and_leaves_nothing_else) {
    char folder[] = "durable-XXXXXX";
    assert_non_null(mkdtemp(folder));
    AUTO(free) char *path = xasprintf("%s/state", folder);
    assert_int_equal(file_write_durably(path, "a longer text", 13, 0600, NULL), 0);
    assert_int_equal(file_write_durably(path, "short\n", 6, 0600, NULL), 0);
    assert_owned_text(file_read_trimmed(path), "short");

    Error error;
    AUTO(buffer_clear) Buffer contents = {0};
    assert_int_equal(file_read(path, 5, &contents, &error), -EFBIG);
    assert_contains(error.message, "/state: larger than the limit of 5 bytes");

    assert_int_equal(file_remove_durably(path, NULL), 0);
    assert_int_equal(rmdir(folder), 0);
    assert_int_equal(file_write_durably(path, "", 0, 0600, &error), -ENOENT);
    assert_contains(error.message, "/state: No such file or directory");
}

TEST(merge_patches) {
    json_auto_t *from = json_from("{'a': {'b': 1, 'c': 2}, 'list': [1, 2], 'gone': true, 'same': 'x'}");
    json_auto_t *to = json_from("{'a': {'b': 1, 'd': 3}, 'list': [1], 'same': 'x'}");
    json_auto_t *patch = json_merge_patch_between(from, to);
    assert_json(patch, "{'a': {'c': null, 'd': 3}, 'list': [1], 'gone': null}");
    assert_null(json_merge_patch_between(from, from));
}

TEST(a_bad_field_does_not_lose_the_others) {
    Error error;
    json_auto_t *json = json_from("{'name': 'n01', 'generation': 1.0, 'novel': 1, 'labels': {'b': '2', 'a': '1'}}");
    AUTO(object_meta_clear) ObjectMeta meta = {0};
    assert_int_equal(schema_decode(&object_meta_schema, json, &meta, &error), -EINVAL);
    assert_text(error.message, "generation: expected a whole number");

    string_set(&meta.uid, "not \xff UTF-8");
    json_auto_t *again = schema_encode(&object_meta_schema, &meta);
    assert_json(again, "{'name': 'n01', 'uid': 'not ? UTF-8', 'labels': {'a': '1', 'b': '2'}}");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(outside_text_is_made_safe),
        cmocka_unit_test(quantities),
        cmocka_unit_test(names_and_label_values),
        cmocka_unit_test(timestamps),
        cmocka_unit_test(durations),
        cmocka_unit_test(a_map_keeps_its_keys_through_removals),
        cmocka_unit_test(backoff_doubles_to_its_limit_with_jitter),
        cmocka_unit_test(base64_and_gzip),
        cmocka_unit_test(a_durable_write_replaces_the_file_and_leaves_nothing_else),
        cmocka_unit_test(merge_patches),
        cmocka_unit_test(a_bad_field_does_not_lose_the_others),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
