/* Where a wipe writes, and in which order. tests/e2e/test_wipe.py has metadata from the real tools. */
#include <endian.h>

#include "agent/disks/lvm_text.h"
#include "agent/disks/ranges.h"
#include "lib/base/file.h"
#include "tests/unit/unit.h"

#define MIB (INT64_C(1) << 20)
#define GIB (INT64_C(1) << 30)
#define UUID "abcdefghijklmnopqrstuvwxyz012345"

/* -1 if no range has that byte. */
static int first_range_with(const ByteRanges *ranges, int64_t offset) {
    FOR_EACH(range, ranges)
        if (offset >= range->start && offset < range->start + range->size)
            return (int)(range - ranges->items);
    return -1;
}

TEST(an_erase_covers_each_byte_once_and_the_start_last) {
    const int64_t sizes[] = {512, 8 * MIB, 8 * MIB + 512, 16 * MIB, 16 * MIB + 4096, 272 * MIB, 20000 * GIB + 512};
    FOR_EACH_IN_ARRAY(size, sizes) {
        ByteRanges ranges = ranges_of_whole_disk(*size);
        int64_t total = 0, lowest = *size > 16 * MIB ? *size - 8 * MIB : *size;
        FOR_EACH(range, &ranges) {
            total += range->size;
            assert_true(range->size > 0 && range->start + range->size <= *size);
            if (range + 2 < ranges.items + ranges.count) {
                assert_int_equal(range->start + range->size, lowest);
                lowest = range->start;
            }
        }
        assert_int_equal(total, *size);
        assert_int_equal(first_range_with(&ranges, 0), ranges.count - 1);
        assert_true(first_range_with(&ranges, *size - 1) >= (int)ranges.count - 2);
        free(ranges.items);
    }
}

TEST(what_tells_of_a_volume_goes_after_it) {
    AUTO(disk_layout_clear) DiskLayout layout = {0};
    *LIST_APPEND(&layout.volumes) = (VolumePiece){0, 40 * GIB, 0, 1};
    *LIST_APPEND(&layout.volumes) = (VolumePiece){2 * GIB + 512, 30 * GIB, 0, 1};
    *LIST_APPEND(&layout.volumes) = (VolumePiece){20 * GIB, 5 * GIB, 4 * GIB, 3};
    ByteRanges ranges = ranges_of_signatures(&layout, 4096);
    const int64_t in_order[] = {
        22 * GIB, 25 * GIB - 1, 20 * GIB, 3 * GIB + 512, 12 * GIB + 512, 32 * GIB + 511, 2 * GIB + 512, GIB,
        10 * GIB, 40 * GIB - 1, 0};
    for (size_t i = 0; i < ARRAY_SIZE(in_order); i++)
        assert_int_equal(first_range_with(&ranges, in_order[i]), i);
    assert_int_equal(ranges.count, ARRAY_SIZE(in_order));
    FOR_EACH(range, &ranges)
        assert_true(range->start % 4096 == 0 && range->size % 4096 == 0 && range->start + range->size <= 40 * GIB);
    free(ranges.items);
}

TEST(lvm_text_is_parsed_or_refused) {
    json_auto_t *json = lvm_text_parse("vg { # note\n a = 1 b = [\"x\\\"\", 2,\n] c = 1.5 s {} }\nd = \"\"");
    assert_json(json, "{'vg': {'a': 1, 'b': ['x\\\\\\'', 2], 'c': null, 's': {}}, 'd': ''}");
    const char *const broken[] = {"a",
                                  "a {",
                                  "a = ",
                                  "a = \"x",
                                  "a = \"\\",
                                  "a = [1",
                                  "a {}}",
                                  "a = [[",
                                  "\xff = 1",
                                  "= 1",
                                  "a{a{a{a{a{a{a{a{a{}}}}}}}}}"};
    FOR_EACH_IN_ARRAY(text, broken)
        assert_null(lvm_text_parse(*text));
}

static void put_numbers(char *place, uint64_t first, uint64_t second) {
    memcpy(place, (uint64_t[]){htole64(first), htole64(second)}, 2 * sizeof(uint64_t));
}

/* A physical volume of 1 GiB, whose text wraps around the end of its area. */
static DiskLayout layout_with(const char *segment) {
    AUTO(free) char *text = xasprintf("vg { extent_size = 8192 physical_volumes { pv0 { id = \"other\" } pv1 { id = \""
                                      "abcdef-ghijklmnopqrstuvwxyz012345\" pe_start = 2048 } } "
                                      "logical_volumes { lv { id = \"x\" segment1 { %s } } } }",
                                      segment);
    char disk[8192] = "";
    memcpy(disk + 512, "LABELONE", sizeof "LABELONE");
    memcpy(disk + 512 + 32, UUID, sizeof UUID);
    put_numbers(disk + 512 + 104, 4096, 4096);
    put_numbers(disk + 4096 + 40, 4096 - 10, strlen(text));
    memcpy(disk + sizeof disk - 10, text, 10);
    snprintf(disk + 4096 + 512, 1024, "%s", text + 10);
    AUTO(close) int fd = file_in_memory("disk", disk, sizeof disk);
    DiskLayout layout = {0};
    assert_int_equal(disk_layout_add(&layout, fd, 0, GIB, NULL), 0);
    return layout;
}

TEST(a_segment_counts_only_within_its_own_member) {
    AUTO(disk_layout_clear)
    DiskLayout layout = layout_with("start_extent = 3 extent_count = 20 stripes = [\"pv0\", 1, \"pv1\", 5]");
    assert_int_equal(layout.volumes.count, 3);
    assert_memory_equal(&layout.volumes.items[2], (&(VolumePiece){21 * MIB, 40 * MIB, 12 * MIB, 2}),
                        sizeof(VolumePiece));
    assert_owned_text(string_list_join(&layout.physical_volumes, ","), "other");

    const char *const strays[] = {
        "extent_count = 1 stripes = [\"pv0\", 0]",
        "extent_count = 256 stripes = [\"pv1\", 0]",
        "extent_count = 1 stripes = [\"pv1\", -1]",
        "extent_count = 1 stripes = [\"pv1\", 9223372036854775807]",
        "extent_count = 9223372036854775807 stripes = [\"pv1\", 0]",
        "extent_count = 1 start_extent = -1 stripes = [\"pv1\", 0]",
        "extent_count = 1 stripes = []",
    };
    FOR_EACH_IN_ARRAY(stray, strays) {
        AUTO(disk_layout_clear) DiskLayout without = layout_with(*stray);
        assert_int_equal(without.volumes.count, 2);
    }
}

TEST(a_disk_that_cannot_be_read_is_not_taken_for_empty) {
    AUTO(disk_layout_clear) DiskLayout layout = {0};
    AUTO(close) int fd = file_in_memory("disk", "", 0);
    assert_int_equal(disk_layout_add(&layout, fd, 0, GIB, NULL), -EIO);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_erase_covers_each_byte_once_and_the_start_last),
        cmocka_unit_test(what_tells_of_a_volume_goes_after_it),
        cmocka_unit_test(lvm_text_is_parsed_or_refused),
        cmocka_unit_test(a_segment_counts_only_within_its_own_member),
        cmocka_unit_test(a_disk_that_cannot_be_read_is_not_taken_for_empty),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
