/* disk_setup, fs_setup and mounts: what is read, and what is decided. tests/e2e/test_formatting.py has real devices. */
#include "tests/unit/unit.h"

#include "agent/bootstrap/format_decide.h"
#include "agent/bootstrap/fstab.h"
#include "agent/cloud_config/parse.h"

#define TABLE(keys) "disk_setup: {/dev/d: {" keys "}}\n"
#define FS(keys) "fs_setup: [{device: /dev/d, filesystem: ext4, " keys "}]\n"
#define MOUNT(fields) "mounts: [[" fields "]]\n"

#define DISK(signatures) "{'name': 'd', 'signatures': [" signatures "]"
#define WHOLE(signatures, label) "{'list': [" DISK(signatures) ", 'label': '" label "'}]}"
#define PART(number, signatures, label) \
    ", {'name': 'd" #number "', 'number': " #number ", 'signatures': [" signatures "], 'label': '" label "'," \
    " 'partitionType': '0fc63daf-8483-4772-8e79-3d69d8477de4'}"
#define GPT(parts) "{'table': 'gpt', 'list': [" DISK("'gpt', 'PMBR'") "}" parts "]}"
#define BLANK WHOLE("", "")
#define TIB (INT64_C(1) << 40)

static int try_parse(const char *keys, BootstrapData *ret, Error *error) {
    AUTO(free) char *text = xasprintf("#cloud-config\n%s", keys);
    return bootstrap_data_parse("data", text, strlen(text), &(Variables){0}, ret, error);
}

static BootstrapData parse(const char *keys) {
    BootstrapData data;
    Error error;
    if (try_parse(keys, &data, &error) < 0)
        fail_msg("%s, in:\n%s", error.message, keys);
    return data;
}

TEST(disks_come_between_files_and_users) {
    AUTO(bootstrap_data_clear) BootstrapData data =
        parse("users: [u]\n" MOUNT("LABEL=a, /a") FS("") TABLE("layout: true") "write_files: [{path: /a/f}]");
    AUTO(string_list_clear) StringList names = {0};
    FOR_EACH(step, &data.steps)
        string_list_add(&names, step->name);
    assert_owned_text(string_list_join(&names, " "), "write_files[0] disk_setup[0] fs_setup[0] mounts[0] users[0]");
    assert_contains(data.notes.items[0], "mounts[0] hides write_files[0]");
}

TEST(entries_that_ask_for_nothing_have_no_steps) {
    static const char *const cases[] = {"disk_setup:\nfs_setup:\nmounts:\n", TABLE("layout: false, overwrite: true"),
                                        TABLE("table_type: gpt"), MOUNT("swap, null"), MOUNT("ephemeral0")};
    FOR_EACH_IN_ARRAY(text, cases) {
        AUTO(bootstrap_data_clear) BootstrapData data = parse(*text);
        assert_int_equal(data.steps.count, 0);
    }
}

TEST(what_the_data_alone_decides_is_refused) {
    static const char *const cases[][2] = {
        {"disk_setup: [a]", "must be a mapping"},
        {"fs_setup: [{device: '{{ ferrule.disks.data.path }}'}]", "only under \"## template: jinja\""},
        {"diskSetup: {}", "not supported: diskSetup."},
        {"hunterTwoX: y", "not supported: ...."},
        {"disk_setup: {ephemeral0: {layout: true}}", "write {{ ferrule.disks.NAME.path }}"},
        {TABLE("layout: remove"), "layout must be true, false or a list"},
        {TABLE("layout: true, table_type: sun"), "one of mbr, gpt"},
        {TABLE("layout: [60, 50]"), "more than 100 percent"},
        {TABLE("layout: [0]"), "from 1 to 100"},
        {TABLE("layout: [[1, 2, 3]]"), "PERCENT or [PERCENT, TYPE]"},
        {TABLE("layout: [1, 1, 1, 1, 1]"), "more than 4 partitions"},
        {TABLE("layout: [[1, 0FC63DAF-8483-4772-8E79-3D69D8477DE4]]"), "a GUID needs"},
        {TABLE("table_type: gpt, layout: [[1, 85]]"), "must be a GUID"},
        {TABLE("layout: [[1, \"83\\nlabel: gpt\"]]"), "the partition type must be"},
        {"fs_setup: [{filesystem: ext4}]", "the device must be"},
        {"fs_setup: [{device: /dev/d, filesystem: ../../bin/sh}]", "filesystem must be a type"},
        {FS("cmd: mkfs %(device)s"), "cmd is not supported"},
        {FS("label: seventeen-letters"), "up to 16 bytes"},
        {FS("label: \"a\\nb\""), "must be one line"},
        {FS("partition: 0"), "partition must be"},
        {FS("extra_opts: [-J, device=/dev/sda]"), "cannot name a file or another device"},
        {FS("extra_opts: -Jdevice=UUID=1"), "cannot name a file or another device"},
        {FS("extra_opts: [-Jdevice=LABEL=root]"), "cannot name a file or another device"},
        {TABLE("layout: true") FS("partition: none"), "would format over the table"},
        {TABLE("layout: [50, 50]") FS("partition: 3"), "makes no partition 3"},
        {"fs_setup: [{device: /d, filesystem: a, partition: 1}, {device: /d, filesystem: b, partition: 01}]",
         "fs_setup[0] formats the same place"},
        {"mounts: [/dev/d]", "must be a list of up to 6"},
        {MOUNT("null, /a"), "needs a device"},
        {MOUNT("sdb, /a"), "a disk to mount must be"},
        {MOUNT("'#a', /a, tmpfs"), "a disk to mount must be"},
        {MOUNT("/dev/d, a"), "absolute path"},
        {MOUNT("/dev/d, \"/a\\n/dev/sda /b\""), "must be one line"},
        {MOUNT("/dev/d, /a, xfs, 'ro, noatime'"), "cannot hold blanks"},
        {MOUNT("/dev/d, /a, xfs, logdev=/dev/sda"), "cannot reach another device"},
        {MOUNT("/dev/d, /a, xfs, ro, x"), "must be digits"},
        {MOUNT("/dev/d, /"), "hide the system's"},
        {MOUNT("/dev/d, /var/lib/x/.."), "hide the system's"},
        {MOUNT("/dev/d, /etc/"), "hide the system's"},
        {"mounts: [[/dev/d, /a/b], [/dev/e, /a]]", "would hide mounts[0]"},
        {MOUNT("/dev/d, /a/b") "write_files: [{path: /a}]", "needs a folder where write_files[0] is a file"},
    };
    FOR_EACH_IN_ARRAY(each, cases) {
        AUTO(bootstrap_data_clear) BootstrapData data = {0};
        Error error = {"accepted"};
        assert_true(try_parse((*each)[0], &data, &error) < 0);
        assert_contains(error.message, (*each)[1]);
    }
}

TEST(a_partition_is_named_after_its_disk) {
    static const char path[] = "/dev/disk/by-path/ata-1.0";
    assert_int_equal(device_partition_number(path, path), WHOLE_DISK);
    assert_int_equal(device_partition_number("/dev/disk/by-path/ata-1.0.2", path), 2);
    assert_int_equal(device_partition_number("/dev/disk/by-path/ata-1.0-part12", path), 12);
    assert_int_equal(device_partition_number("/dev/disk/by-path/ata-1.01", path), NOT_ON_DISK);
    assert_int_equal(device_partition_number("/dev/disk/by-path/ata-1.0-part1/../x", path), NOT_ON_DISK);
}

/* "keep d1", "write d", or why not. */
static char *decide(const char *keys, const char *disk, bool kept, const char *taken_name) {
    AUTO(bootstrap_data_clear) BootstrapData data = parse(keys);
    AUTO(volumes_clear) Volumes volumes = {0};
    decode_overlaid(&volumes_schema, disk, NULL, &volumes);
    AUTO(string_list_clear) StringList taken = string_list_split(taken_name ?: "", " ");
    const FormatInput input = {&volumes, kept, WHOLE_DISK, &taken};
    const BootstrapStep *step = &data.steps.items[0];
    const Volume *volume = &volumes.list.items[0];
    Error error;
    int r = step->kind == STEP_TABLE ? format_decide_table(&input, &step->table, &error)
                                     : format_decide_file_system(&input, &step->file_system, &volume, &error);
    return r < 0 ? xstrdup(error.message) : xasprintf("%s %s.", r == FORMAT_KEEP ? "keep" : "write", volume->name);
}

TEST(what_is_as_asked_is_kept_and_nothing_else_goes_without_overwrite) {
    static const struct {
        const char *keys;
        const char *disk;
        const char *outcome;
        bool kept;
        const char *taken;
    } cases[] = {
        {TABLE("layout: true"), BLANK, "write d."},
        {TABLE("layout: true, overwrite: true"), GPT(PART(1, "", "") PART(2, "", "")), "keep d."},
        {TABLE("layout: [[9, 8300]], table_type: gpt, overwrite: true"), GPT(PART(1, "", "")), "keep d."},
        {TABLE("layout: [[9, 82]], table_type: gpt"), GPT(PART(1, "", "")), "d holds gpt and PMBR, which is not"},
        {TABLE("layout: [9, 9]"), GPT(PART(1, "", "")), "set overwrite"},
        {TABLE("layout: true, table_type: mbr"), GPT(PART(1, "", "")), "set overwrite"},
        {TABLE("layout: [9, 9], overwrite: true"), GPT(PART(1, "", "")), "write d.", true},
        {TABLE("layout: true"), WHOLE("'ceph_bluestore'", ""), "d holds ceph_bluestore"},

        {FS("label: a"), BLANK, "write d."},
        {FS("label: a, partition: none, overwrite: true"), WHOLE("'ext4'", "a"), "keep d."},
        {FS("label: None, partition: none, overwrite: true"), WHOLE("'ext4'", "b"), "keep d."},
        {FS("label: a, partition: none"), WHOLE("'ext4'", "b"), "d holds ext4, labelled \"b\""},
        {FS("label: a, partition: auto"), WHOLE("'ext4'", "b"), "set overwrite"},
        {FS("label: a"), WHOLE("'ext4'", "b"), "keep d."},
        {FS("label: a, overwrite: true"), WHOLE("'ext4'", "b"), "write d."},
        {FS("label: a, overwrite: true"), WHOLE("'ext4'", "b"), "keep d.", true},
        {FS("replace_fs: ntfs"), WHOLE("'ntfs'", ""), "set overwrite"},
        {FS(""), WHOLE("'ext4', 'zfs_member'", ""), "d holds ext4 and zfs_member"},
        {FS("overwrite: true"), WHOLE("'ext4', 'zfs_member'", ""), "write d."},
        {FS("overwrite: true"), WHOLE("'ext4', 'zfs_member'", ""), "may be the kept data", true},
        {FS("partition: none"), GPT(PART(1, "'ext4'", "")), "set overwrite"},
        {FS("overwrite: true"), GPT(""), "no place left"},
        {FS("partition: 2"), GPT(PART(1, "", "")), "has no partition 2"},
        {FS("partition: 1"), GPT(PART(1, "'xfs'", "")), "d1 holds xfs"},
        {FS("label: b"), GPT(PART(1, "'ext4'", "a") PART(2, "'ext4'", "b")), "keep d2."},
        {FS("label: b"), GPT(PART(1, "'ext4'", "a") PART(2, "", "")), "write d2.", false, "d1"},
        {FS("overwrite: true"), GPT(PART(1, "'xfs'", "") PART(2, "'ntfs'", "")), "name one by its number"},
        {FS("overwrite: true, replace_fs: ntfs"), GPT(PART(1, "'xfs'", "") PART(2, "'ntfs'", "")), "write d2."},
        {FS("overwrite: true, partition: 1"), GPT(PART(1, "'xfs'", "")), "an earlier entry", false, "d1"},
        {FS("overwrite: true, partition: none"), GPT(PART(1, "'xfs'", "")), "an earlier entry", false, "d1"},
    };
    FOR_EACH_IN_ARRAY(each, cases) {
        AUTO(free) char *outcome = decide(each->keys, each->disk, each->kept, each->taken);
        if (!strstr(outcome, each->outcome))
            fail_msg("%s on %s: %s", each->keys, each->disk, outcome);
    }
}

TEST(a_new_table_spans_the_disk) {
    static const struct {
        const char *keys;
        int64_t bytes;
        const char *script;
    } cases[] = {
        {TABLE("layout: true"), TIB, "label: dos\ntype=83\n"},
        {TABLE("layout: [[25, 07], 10]"), TIB, "label: dos\nsize=262144MiB, type=7\ntype=83\n"},
        {TABLE("layout: [[100, fd]]"), 4 * TIB, "label: gpt\ntype=a19d880f-05fc-4d3b-a006-743f0f84911e\n"},
        {TABLE("layout: true, table_type: mbr"), 4 * TIB, NULL},
    };
    FOR_EACH_IN_ARRAY(each, cases) {
        AUTO(bootstrap_data_clear) BootstrapData data = parse(each->keys);
        AUTO(buffer_clear) Buffer script = {0};
        int r = format_table_script(&data.steps.items[0].table, each->bytes, &script, NULL);
        assert_text(r < 0 ? NULL : script.data, each->script);
    }
}

TEST(no_line_of_fstab_stops_a_boot) {
    static const struct {
        const char *keys;
        bool is_disk;
        const char *line;
    } cases[] = {
        {MOUNT("UUID=1, '/a b\\c/'"), true,
         "UUID=1 /a\\040b\\134c auto defaults,nofail,x-systemd.before=local-fs.target,comment=ferrule-7 0 2\n"},
        {MOUNT("UUID=1, /a, xfs, 'nofail,noauto', 1, 0"), true, "UUID=1 /a xfs nofail,noauto,comment=ferrule-7 1 0\n"},
        {MOUNT("UUID=1, swap, swap, sw"), true, "UUID=1 none swap sw,nofail,comment=ferrule-7 0 0\n"},
        {MOUNT("'nas:/a', /a, nfs"), false,
         "nas:/a /a nfs defaults,nofail,x-systemd.before=kubelet.service,comment=ferrule-7 0 0\n"},
    };
    FOR_EACH_IN_ARRAY(each, cases) {
        AUTO(bootstrap_data_clear) BootstrapData data = parse(each->keys);
        assert_owned_text(fstab_line(&data.steps.items[0].mount, each->is_disk, "7"), each->line);
        assert_owned_text(fstab_without(each->line, "7"), "");
    }
}

TEST(only_the_assignments_lines_leave_fstab) {
#define OTHERS "\n# a /a b comment=ferrule-7\r\na /a b comment=ferrule-77 0 0\n"
    assert_owned_text(fstab_without(OTHERS "a\t/b  c\tcomment=ferrule-7,ro\r\nlast", "7"), OTHERS "last");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(disks_come_between_files_and_users),
        cmocka_unit_test(entries_that_ask_for_nothing_have_no_steps),
        cmocka_unit_test(what_the_data_alone_decides_is_refused),
        cmocka_unit_test(a_partition_is_named_after_its_disk),
        cmocka_unit_test(what_is_as_asked_is_kept_and_nothing_else_goes_without_overwrite),
        cmocka_unit_test(a_new_table_spans_the_disk),
        cmocka_unit_test(no_line_of_fstab_stops_a_boot),
        cmocka_unit_test(only_the_assignments_lines_leave_fstab),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
