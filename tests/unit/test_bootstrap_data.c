/* Bootstrap data and its variables. What the steps do to a host is in tests/e2e/test_cloud_config.py. */
#include "tests/unit/unit.h"

#include "agent/cloud_config/parse.h"
#include "agent/cloud_config/template.h"

#define CLOUD "#cloud-config\n"
#define JINJA "## template: jinja\n"
#define FILE_WITH(keys) CLOUD "write_files: [{path: /f, " keys "}]\n"
#define USER_WITH(keys) CLOUD "users: [{name: u, " keys "}]\n"
#define GZIPPED_HI "H4sIAAAAAAACA8vIBACsKpPYAgAAAA=="

static const char host_json[] =
    "{'hostName': 'rack1-n01', 'nodeName': 'n01.example.test', 'addresses': ['2001:db8::7', '192.0.2.7'],"
    " 'assignment': {'id': '7c1e', 'machine': 'm1', 'cluster': 'prod', 'providerID': 'ferrule://metal/rack1-n01',"
    "  'version': 'v1.34.3+rke2r1',"
    "  'labels': {'topology.kubernetes.io/zone': 'Hall_1.a', 'empty': '', 'odd': 'a: b'},"
    "  'ports': [{'name': 'data', 'interface': 'ens1f0.7', 'mac': '00:00:5e:00:53:01'},"
    "            {'name': 'data-2', 'address': '198.51.100.7', 'prefixLength': 24},"
    "            {'name': 'odd', 'interface': 'a;b', 'mac': '$(x)', 'address': '192.0.2.1\\nruncmd: [x]'}],"
    "  'disks': [{'name': 'etcd', 'path': '/dev/disk/by-path/pci-0000:00:1f.2-ata-1', 'sizeBytes': 960197124096},"
    "            {'name': 'odd', 'path': '/dev/disk/by-id/a b'}, {'name': 'up', 'path': '/dev/../etc/passwd'}]}}";

static Variables host_variables(void) {
    Variables variables = {0};
    decode_overlaid(&variables_schema, host_json, NULL, &variables);
    return variables;
}

static int try_parse(const char *bytes, size_t size, BootstrapData *ret, Error *error) {
    AUTO(variables_clear) Variables variables = host_variables();
    return bootstrap_data_parse("data", bytes, size, &variables, ret, error);
}

static BootstrapData parse(const char *text) {
    BootstrapData data;
    Error error;
    if (try_parse(text, strlen(text), &data, &error) < 0)
        fail_msg("%s, in:\n%s", error.message, text);
    return data;
}

static void assert_refused(const char *text, const char *message) {
    AUTO(bootstrap_data_clear) BootstrapData data = {0};
    Error error;
    if (try_parse(text, strlen(text), &data, &error) >= 0)
        fail_msg("accepted:\n%.200s", text);
    assert_contains(error.message, message);
}

static char *step_names(const char *text) {
    AUTO(bootstrap_data_clear) BootstrapData data = parse(text);
    AUTO(string_list_clear) StringList names = {0};
    FOR_EACH(step, &data.steps)
        string_list_add(&names, step->name);
    return string_list_join(&names, " ");
}

TEST(steps_come_in_cloud_inits_order) {
    assert_owned_text(step_names(CLOUD "runcmd: [c]\nntp:\nusers: [u]\n"
                                       "write_files: [{path: /late, defer: true}, {path: /f}]\n"
                                       "bootcmd: [b]\n"),
                      "bootcmd write_files[1] users[0] ntp write_files[0] runcmd");
}

TEST(a_file_waits_for_the_user_that_it_needs) {
    static const char *const cases[][2] = {
        {USER_WITH("") "write_files: [{path: /a, owner: u}, {path: /b}, {path: /a, append: true}]",
         "write_files[1] users[0] write_files[0] write_files[2]"},
        {USER_WITH("groups: g") "write_files: [{path: /a, owner: 'root:g'}]\nntp:", "users[0] write_files[0] ntp"},
        {USER_WITH("") "write_files: [{path: /home/u/a/b}, {path: /home/uu/a}]",
         "write_files[1] users[0] write_files[0]"},
        {USER_WITH("homedir: /srv/u/") "write_files: [{path: /srv/u/a}]", "users[0] write_files[0]"},
        {CLOUD "users: [root]\nwrite_files: [{path: /a}]", "write_files[0] users[0]"},
    };
    FOR_EACH_IN_ARRAY(each, cases)
        assert_owned_text(step_names((*each)[0]), (*each)[1]);
}

TEST(data_that_asks_for_nothing_has_no_steps) {
    static const char *const cases[] = {CLOUD, CLOUD "runcmd:\nusers: []\nwrite_files:\n",
                                        CLOUD "ntp: {enabled: false}", CLOUD "users: [default]"};
    FOR_EACH_IN_ARRAY(text, cases) {
        AUTO(bootstrap_data_clear) BootstrapData data = parse(*text);
        assert_int_equal(data.steps.count, 0);
    }
}

TEST(content_is_decoded) {
    static const struct {
        const char *text;
        const char *contents;
    } cases[] = {
        {FILE_WITH("content: hi"), "hi"},
        {FILE_WITH("content: 010"), "010"},
        {FILE_WITH("content: "), ""},
        {FILE_WITH("encoding: gzip"), ""},
        {FILE_WITH("encoding: text/plain, content: aGk="), "aGk="},
        {FILE_WITH("content: !!binary aGk="), "hi"},
        {FILE_WITH("encoding: b64, content: aGk="), "hi"},
        {FILE_WITH("encoding: ' Base64 ', content: \"aG\\r\\nk=\\n\""), "hi"},
        {FILE_WITH("encoding: gz, content: !!binary " GZIPPED_HI), "hi"},
        {FILE_WITH("encoding: gzip, content: !!binary " GZIPPED_HI), "hi"},
        {FILE_WITH("encoding: gz+b64, content: " GZIPPED_HI), "hi"},
        {FILE_WITH("encoding: gz+base64, content: " GZIPPED_HI), "hi"},
        {FILE_WITH("encoding: gzip+b64, content: " GZIPPED_HI), "hi"},
        {FILE_WITH("encoding: gzip+base64, content: " GZIPPED_HI), "hi"},
        {FILE_WITH("content: '{{ local_hostname }}'"), "{{ local_hostname }}"},
        {JINJA FILE_WITH("content: '{{ local_hostname }}'"), "n01.example.test"},
        {JINJA FILE_WITH("encoding: b64, content: e3sgeCB9fQ=="), "{{ x }}"},
    };
    FOR_EACH_IN_ARRAY(each, cases) {
        AUTO(bootstrap_data_clear) BootstrapData data = parse(each->text);
        assert_text(buffer_text(&data.steps.items[0].contents), each->contents);
    }
}

TEST(modes_and_owners_mean_what_they_do_in_cloud_init) {
    static const struct {
        const char *text;
        int mode;
        const char *user;
        const char *group;
    } cases[] = {
        {FILE_WITH(""), 0644, "root", "root"},
        {FILE_WITH("permissions: '0600', owner: a"), 0600, "a", NULL},
        {FILE_WITH("permissions: '600', owner: 'a:b'"), 0600, "a", "b"},
        {FILE_WITH("permissions: 0600, owner: ':b'"), 0600, NULL, "b"},
        {FILE_WITH("permissions: 384, owner: 'a:'"), 0600, "a", NULL},
        {FILE_WITH("permissions: 0o600, owner: ' a : b '"), 0600, "a", "b"},
        {FILE_WITH("permissions: '4755', owner: '-1:None'"), 04755, NULL, NULL},
        {FILE_WITH("permissions: 644, owner: ''"), 01204, NULL, NULL},
        {FILE_WITH("permissions: '', encoding: '', append: '', defer: ''"), 0644, "root", "root"},
        {FILE_WITH("permissions: ' 0600 '"), 0600, "root", "root"},
        {FILE_WITH("permissions: '0000'"), 0, "root", "root"},
    };
    FOR_EACH_IN_ARRAY(each, cases) {
        AUTO(bootstrap_data_clear) BootstrapData data = parse(each->text);
        const FileStep *file = &data.steps.items[0].file;
        assert_int_equal(file->mode, each->mode);
        assert_text(file->user, each->user);
        assert_text(file->group, each->group);
    }
}

TEST(paths_are_made_absolute) {
    AUTO(bootstrap_data_clear) BootstrapData data = parse(CLOUD "write_files: [{path: ../etc//./a/../b}]");
    assert_text(data.steps.items[0].file.path, "/etc/b");
}

TEST(commands_become_lines_of_shell) {
    AUTO(bootstrap_data_clear) BootstrapData data = parse(
        CLOUD "runcmd:\n- a $b | c\n- [echo, \"it's\", $x, 7, '']\n- # nothing\n- \"x\\ty\\x01\\u00e9\\nz\"\n- - y\n");
    assert_owned_text(string_list_join(&data.steps.items[0].commands, "~"),
                      "a $b | c~'echo' 'it'\\''s' '$x' '7' ''~~x\ty\x01\xc3\xa9\nz~'y'");
}

TEST(users_come_in_many_forms) {
    static const struct {
        const char *text;
        const char *user;
    } cases[] = {
        {CLOUD "users: 'default, u'", "{'name': 'u', 'lock_passwd': true, 'create_groups': true}"},
        {USER_WITH("groups: 'a, b', sudo: 'ALL=(ALL) a, b', ssh_authorized_keys: k, lock-passwd: false, inactive: 5"),
         "{'name': 'u', 'groups': ['a', 'b'], 'sudo': ['ALL=(ALL) a, b'], 'ssh_authorized_keys': ['k'],"
         " 'inactive': '5', 'create_groups': true}"},
        {USER_WITH("homedir: '', primary_group: '', shell: '', uid: '', sudo: '', lock_passwd: ''"),
         "{'name': 'u', 'lock_passwd': true, 'create_groups': true}"},
        {USER_WITH("groups: [a], sudo: false, inactive: true, create_groups: no, uid: 1500"),
         "{'name': 'u', 'groups': ['a'], 'uid': '1500', 'lock_passwd': true}"},
    };
    FOR_EACH_IN_ARRAY(each, cases) {
        AUTO(bootstrap_data_clear) BootstrapData data = parse(each->text);
        assert_int_equal(data.steps.count, 1);
        json_auto_t *user = schema_encode(&user_step_schema, &data.steps.items[0].user);
        assert_json(user, each->user);
    }
}

TEST(files_as_people_save_them_give_one_result) {
    static const char *const configurations[] = {
        JINJA CLOUD "write_files:\n- path: /f\n  content: |\n    {{ instance_id }}\n    b\n",
        "\xef\xbb\xbf## template: jinja\r\n#cloud-config\r\nwrite_files:\r\n- path: /f\r\n  content: |\r\n    "
        "{{instance_id}}\r\n    b\r\n\r\n",
        "\n\n## Template:Jinja \n\n#cloud-config\n---\nwrite_files:\n-   path: /f\n    content: |\n      7c1e\n      "
        "b\n  \n",
    };
    FOR_EACH_IN_ARRAY(text, configurations) {
        AUTO(bootstrap_data_clear) BootstrapData data = parse(*text);
        assert_text(data.steps.items[0].contents.data, "7c1e\nb\n");
    }
    static const char *const scripts[] = {
        "#!/bin/sh\necho 7c1e\n",
        "\xef\xbb\xbf\r\n#!/bin/sh\r\necho 7c1e\r\n",
        JINJA "#!/bin/sh\necho {{ v1.instance_id }}\n",
    };
    FOR_EACH_IN_ARRAY(text, scripts) {
        AUTO(bootstrap_data_clear) BootstrapData data = parse(*text);
        assert_int_equal(data.steps.items[0].kind, STEP_SCRIPT);
        assert_text(data.steps.items[0].contents.data, scripts[0]);
    }
}

TEST(a_script_may_carry_an_archive) {
    static const char script[] = "#!/bin/sh\nexit\n\0\r\n\xff";
    AUTO(bootstrap_data_clear) BootstrapData data = {0};
    assert_int_equal(try_parse(script, sizeof script, &data, NULL), 0);
    assert_int_equal(data.steps.items[0].contents.size, sizeof script);
    assert_memory_equal(data.steps.items[0].contents.data, script, sizeof script);
}

TEST(the_sentinel_counts_where_it_can_be_written) {
    static const struct {
        const char *text;
        bool named;
    } cases[] = {
        {CLOUD "runcmd: ['touch " BOOTSTRAP_SENTINEL "']", true},
        {FILE_WITH("content: 'touch " BOOTSTRAP_SENTINEL "'"), true},
        {"#!/bin/sh\ntouch " BOOTSTRAP_SENTINEL, true},
        {CLOUD "# " BOOTSTRAP_SENTINEL "\nruncmd: [a]", false},
    };
    FOR_EACH_IN_ARRAY(each, cases) {
        AUTO(bootstrap_data_clear) BootstrapData data = parse(each->text);
        assert_int_equal(data.names_sentinel, each->named);
    }
}

TEST(surprises_are_noted) {
    static const char *const cases[][2] = {
        {CLOUD "runcmd: [a]\n" CLOUD "runcmd: [b]\n", "runcmd appears 2 times"},
        {FILE_WITH("permissions: 644"), "644 is decimal and means mode 1204"},
        {CLOUD "runcmd: ['echo {{ ds.meta_data.hostname }}']", "only under \"## template: jinja\""},
        {JINJA CLOUD "mounts: [[/dev/sdb, /a], ['{{ ferrule.disks.etcd.path }}.1', /b], [LABEL=c, /c]]",
         "mounts[0] fails unless its device is one of"},
        {USER_WITH("inactive: true"), "has no effect"},
    };
    FOR_EACH_IN_ARRAY(each, cases) {
        AUTO(bootstrap_data_clear) BootstrapData data = parse((*each)[0]);
        assert_int_equal(data.notes.count, 1);
        assert_contains(data.notes.items[0], (*each)[1]);
    }
    AUTO(bootstrap_data_clear) BootstrapData repeated = parse(cases[0][0]);
    assert_owned_text(string_list_join(&repeated.steps.items[0].commands, " "), "b");
}

TEST(what_is_wrong_is_named) {
    static const char *const cases[][2] = {
        {"", "the data is empty"},
        {JINJA, "the data is empty"},
        {"---\n" CLOUD, "must start with #cloud-config or #!"},
        {"#!/bin/sh\recho\r", "CR alone"},
        {"{\"ignition\": {\"version\": \"3.1.0\"}}",
         "Ignition (JSON) is not supported: set the KubeadmConfig's spec.format"},
        {"#cloud-config-archive\n", "#cloud-config-archive is not supported"},
        {"Content-Type: multipart/mixed", "MIME multi-part is not supported"},
        {"\xff\xfe#", "UTF-16"},
        {"\x1f\x8b\x08", "not valid gzip"},
        {CLOUD "- a", "must be a mapping"},
        {JINJA CLOUD "runcmd: []\npackages: []\nswap: {}", "data:4: not supported: packages, swap."},
        {CLOUD "runcmd: a", "runcmd must be a list"},
        {CLOUD "runcmd:\n- echo a: b", "data:3: YAML reads this command as a mapping"},
        {CLOUD "runcmd: [[a, [b]]]", "each word of a command must be text"},
        {CLOUD "bootcmd: [\"a\\0b\"]", "NUL"},
        {CLOUD "write_files:\n-   path: /a\n    content: |\n        one\n      two\n",
         "starts on line 5 is indented more"},
        {CLOUD "write_files: [/a]", "must be a mapping"},
        {CLOUD "write_files: [{content: a}]", "write_files[0] needs the path of a file"},
        {CLOUD "write_files: [{path: /a/..}]", "needs the path of a file"},
        {FILE_WITH("source: {uri: x}"), "unknown key \"source\""},
        {FILE_WITH("encoding: rot13"), "unknown encoding: use"},
        {FILE_WITH("encoding: b64, content: '*'"), "content is not valid base64"},
        {FILE_WITH("encoding: gz+b64, content: aGk="), "content is not valid gzip"},
        {FILE_WITH("content: {a: b}"), "content must be text"},
        {FILE_WITH("permissions: '0648'"), "permissions must be an octal mode"},
        {FILE_WITH("permissions: '10000'"), "permissions must be an octal mode"},
        {FILE_WITH("append: maybe"), "append must be true or false"},
        {"#! \nsh", "must be followed by a program"},
        {CLOUD "write_files: [{path: /dev/sda}]", "does not write to devices"},
        {CLOUD "write_files: [{path: /proc/1/mem}]", "does not write to devices"},
        {CLOUD "write_files: [{path: /etc/}]", "/etc is a folder"},
        {CLOUD "write_files: [{path: !!binary L/8=}]", "not UTF-8"},
        {CLOUD "write_files: [{path: /a/b/c}, {path: /a}]", "write_files[0] needs a folder where write_files[1] is"},
        {CLOUD "users: ['1000']", "cannot be a number"},
        {CLOUD "users: [{name: a, uid: 7}, {name: b, uid: 7}]", "users[1] has the uid of an earlier user"},
        {USER_WITH("gecos: 'a:b'"), "without a colon"},
        {USER_WITH("shell: bash"), "shell must be an absolute path"},
        {USER_WITH("uid: x"), "whole numbers"},
        {USER_WITH("expiredate: soon"), "must be a date"},
        {CLOUD "users: [{shell: /bin/sh}]", "a user needs a name"},
        {CLOUD "users: [--root]", "the name of a user or a group"},
        {USER_WITH("groups: ['a b']"), "the name of a user or a group"},
        {USER_WITH("homedir: here"), "absolute"},
        {USER_WITH("passwd: \"a\\nroot:b\""), "one line"},
        {USER_WITH("ssh_import_id: [x]"), "unknown key \"ssh_import_id\""},
        {CLOUD "ntp: {servers: ['a b']}", "host name or an address"},
        {CLOUD "ntp: {config: {}}", "unknown key \"config\""},
    };
    FOR_EACH_IN_ARRAY(each, cases)
        assert_refused((*each)[0], (*each)[1]);
}

static void assert_refused_when_repeated(const char *start, const char *piece, size_t count, const char *message) {
    AUTO(buffer_clear) Buffer text = {0};
    buffer_append_text(&text, start);
    for (size_t i = 0; i < count; i++)
        buffer_append_text(&text, piece);
    assert_refused(text.data, message);
}

TEST(limits_hold) {
    assert_refused_when_repeated(CLOUD "runcmd:\n", "- a\n", BOOTSTRAP_MAX_ENTRIES + 1, "limit of 1000 entries");
    assert_refused_when_repeated(CLOUD "write_files:\n- path: ", "/a", 2045, "limit of 100 folders");
    assert_refused_when_repeated(CLOUD "write_files:\n- path: /", "a", 256, "limit of 255 bytes");
    assert_refused_when_repeated(CLOUD "users:\n- name: u\n  homedir: ", "/a", 2045, "limit of 100 folders");
    assert_refused_when_repeated(CLOUD "runcmd: ", "[", 20000, "nested deeper");
    assert_refused_when_repeated("#!/bin/sh\n", "########", BOOTSTRAP_MAX_BYTES / 8, "larger than the limit");
}

TEST(variables_are_filled_in) {
    static const char *const cases[][2] = {
        {"{{ ds.meta_data.hostname }} {{local_hostname}}", "n01.example.test n01.example.test"},
        {"{{ ds.meta_data[\"local_hostname\"] }}", "n01.example.test"},
        {"{{ ds.meta_data[\\\"local_hostname\\\"] }}", "n01.example.test"},
        {"{{ ds[ 'meta_data' ]['local-hostname'] }}", "n01.example.test"},
        {"{{ ds.meta_data.instance_id }} {{ ds.meta_data.provider_id }}", "7c1e ferrule://metal/rack1-n01"},
        {"{{ ds.meta_data.local_ipv4 }} {{ ds.meta_data.local_ipv6 }}", "198.51.100.7 2001:db8::7"},
        {"{{ ferrule.ports.data.interface }} {{ ferrule.ports.data.mac }}", "ens1f0.7 00:00:5e:00:53:01"},
        {"{{ ferrule.ports.data-2.address }}/{{ ferrule.ports['data-2'].prefix_length }}", "198.51.100.7/24"},
        {"{{ ferrule.disks.etcd.path }}", "/dev/disk/by-path/pci-0000:00:1f.2-ata-1"},
        {"{{ ferrule.disks.etcd.size_bytes }}", "960197124096"},
        {"{{ ferrule.host }} {{ ferrule.machine }} {{ ferrule.cluster }} {{ ferrule.version }}",
         "rack1-n01 m1 prod v1.34.3+rke2r1"},
        {"{{ ds.meta_data.name }} {{ ds.meta_data.uuid }}", "n01.example.test 7c1e"},
        {"{{ ferrule.labels[\"topology.kubernetes.io/zone\"] }}<{{ ferrule.labels.empty }}>", "Hall_1.a<>"},
        {"{{ ferrule.labels[\\\"topology.kubernetes.io/zone\\\"] }}", "Hall_1.a"},
        {"{% raw %}${#a[@]} {{.ID}}\n{% x %}{% endraw %}\n{{ instance_id }}", "${#a[@]} {{.ID}}\n{% x %}\n7c1e"},
        {"a \n{%- raw -%}\n {{ {%-endraw-%} b", "a{{b"},
        {"a {{- instance_id -}} b {{ '{{' }} {{ \"it's\" }}", "a7c1eb {{ it's"},
        {"${a} { b } }} {", "${a} { b } }} {"},
    };
    AUTO(variables_clear) Variables variables = host_variables();
    FOR_EACH_IN_ARRAY(each, cases) {
        AUTO(buffer_clear) Buffer out = {0};
        assert_int_equal(template_render("data", (*each)[0], &variables, &out, NULL), 0);
        assert_text(out.data, (*each)[1]);
    }
}

TEST(other_jinja_and_unfit_values_are_refused) {
    static const char *const cases[][2] = {
        {"{{ nope }}", "data:3: unknown variable"},
        {"{% raw %}\n\n{% endraw %}{{ nope }}", "data:5: unknown variable"},
        {"{% raw %}{{", "data:3: {% raw %} has no {% endraw %}"},
        {"{{ ds.meta_data.providerid }}", "ds.meta_data.providerid: the nearest is ds.meta_data.provider_id"},
        {"{{ ds.meta_data.public_hostname }}", "the nearest is ds.meta_data.local_hostname"},
        {"{{ ds.meta_data.network.interface[0].ipv4 }}", "the nearest is ds.meta_data.local_ipv4"},
        {"{{ v1.availability_zone }}", "the nearest is ferrule.labels[\"topology.kubernetes.io/zone\"]"},
        {"{{ ferrule.labels['example.com/rack'] }}", "had no label example.com/rack"},
        {"{{ ferrule.labels['a b'] }}", "takes the key of a label"},
        {"{{ ferrule.labels.odd }}", "is not a single word"},
        {"{{ ferrule.ports.dat.mac }}", "has no such port"},
        {"{{ ferrule.ports.data.speed }}", "unknown variable ferrule.ports.data.speed"},
        {"{{ ferrule.ports.data.address }}", "has no value on this host"},
        {"{{ ferrule.ports.odd.interface }}", "is not a single word"},
        {"{{ ferrule.ports.odd.mac }}", "is not a hardware address"},
        {"{{ ferrule.ports.odd.address }}", "is not an IP address"},
        {"{{ ferrule.disks.odd.path }}", "is not the path of a device"},
        {"{{ ferrule.disks.up.path }}", "is not the path of a device"},
        {"{{ local_hostname | upper }}", "only plain"},
        {"{% if a %}", "only plain"},
        {"{# remark #}", "only plain"},
        {"{{ .Interface }}", "only plain"},
        {"{{ ds.meta_data['hostname\"] }}", "only plain"},
        {"{{ local_hostname", "only plain"},
    };
    FOR_EACH_IN_ARRAY(each, cases) {
        AUTO(free) char *text = xasprintf(JINJA "#!/bin/sh\n%s", (*each)[0]);
        assert_refused(text, (*each)[1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(steps_come_in_cloud_inits_order),
        cmocka_unit_test(a_file_waits_for_the_user_that_it_needs),
        cmocka_unit_test(data_that_asks_for_nothing_has_no_steps),
        cmocka_unit_test(content_is_decoded),
        cmocka_unit_test(modes_and_owners_mean_what_they_do_in_cloud_init),
        cmocka_unit_test(paths_are_made_absolute),
        cmocka_unit_test(commands_become_lines_of_shell),
        cmocka_unit_test(users_come_in_many_forms),
        cmocka_unit_test(files_as_people_save_them_give_one_result),
        cmocka_unit_test(a_script_may_carry_an_archive),
        cmocka_unit_test(the_sentinel_counts_where_it_can_be_written),
        cmocka_unit_test(surprises_are_noted),
        cmocka_unit_test(what_is_wrong_is_named),
        cmocka_unit_test(limits_hold),
        cmocka_unit_test(variables_are_filled_in),
        cmocka_unit_test(other_jinja_and_unfit_values_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
