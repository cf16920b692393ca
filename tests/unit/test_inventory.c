#include "agent/hooks/findings.h"
#include "agent/inventory/os.h"
#include "agent/inventory/parts.h"
#include "agent/inventory/scan.h"
#include "agent/inventory/smbios.h"
#include "agent/inventory/value.h"
#include "lib/base/buffer.h"
#include "tests/unit/unit.h"

TEST(placeholders_are_left_out) {
    static const char *const names[] = {
        "",
        "   ",
        "-",
        "PCA_number.ACC",
        "Default string",
        "To Be Filled By O.E.M.",
        "to be filled by o.e.m. ",
        "Not Specified",
        "None",
        "N/A",
        "0123456789",
        "00000000",
        "FFFFFFFF",
        "Undefined",
        "System Serial Number",
    };
    FOR_EACH_IN_ARRAY(name, names)
        assert_owned_text(inventory_name(*name), NULL);
    assert_owned_text(inventory_name(" VMware-42 1a   0f "), "VMware-42 1a 0f");
    assert_owned_text(inventory_name("F"), "F");

    static const char *const uuids[] = {
        "FFFFFFFF-FFFF-FFFF-FFFF-FFFFFFFFFFFF",
        "00000000-0000-0000-0000-000000000000",
        "03000200-0400-0500-0006-000700080009",
        "00000000-0000-0000-0807-060504030201",
        "Not Settable",
    };
    FOR_EACH_IN_ARRAY(uuid, uuids)
        assert_owned_text(inventory_uuid(*uuid), NULL);
    assert_owned_text(inventory_uuid("00000000-0000-0000-0000-D05099FAA835"), "00000000-0000-0000-0000-d05099faa835");
}

TEST(cpuinfo_is_read_whatever_we_were_built_for) {
    static const struct {
        const char *cpuinfo;
        const char *expected;
    } cases[] = {
        {"vendor_id\t: AuthenticAMD\ncpu family\t: 25\nmodel\t\t: 1\nmodel name\t: AMD   EPYC\nmicrocode\t: 0xa0011d1\n"
         "flags\t\t: lm avx2 avx512fx sev\n",
         "{'architecture':'amd64','vendor':'AMD','model':'AMD "
         "EPYC','microcode':'0xa0011d1','features':['avx2','sev']}"},
        {"Features\t: fp sve\nCPU implementer\t: 0x41\nCPU architecture: 8\nCPU part\t: 0xd85\n\n"
         "CPU implementer\t: 0x41\nCPU part\t: 0xd87\n\nCPU implementer\t: 0x41\nCPU part\t: 0xd85\n",
         "{'architecture':'arm64','vendor':'ARM','model':'Cortex-A725 + Cortex-X925','features':['sve']}"},
        {"CPU implementer\t: 0x99\nCPU architecture: 8\nCPU part\t: 0x001",
         "{'architecture':'arm64','model':'0x99:0x001'}"},
        {"processor\t: 0\ncpu\t\t: POWER9, altivec supported\n",
         "{'architecture':'ppc64le','vendor':'IBM','model':'POWER9, altivec supported'}"},
        {"vendor_id       : IBM/S390\n", "{'architecture':'s390x','vendor':'IBM'}"},
        {"isa\t\t: rv64imafdc\nuarch\t\t: sifive,u74-mc\n", "{'architecture':'riscv64','model':'sifive,u74-mc'}"},
    };
    FOR_EACH_IN_ARRAY(row, cases) {
        AUTO(inventory_clear) Inventory inventory = {0};
        cpu_parse_info(row->cpuinfo, &inventory.cpu);
        json_auto_t *json = schema_encode(&inventory_schema, &inventory);
        assert_json(json_at(json, "cpu"), row->expected);
    }
}

/* A system whose serial's index is past its strings, then a 27-byte memory device of 512 KiB. */
static const char table[] = "\x01\x19\0\0\x01\x02\0\x09"
                            "\x01\x02\x03\x04\x05\x06\x07\x08\x09\x0a\x0b\x0c\x0d\x0e\x0f\x10\0"
                            "Maker\0Model\0\0"
                            "\x11\x1b\0\0\0\0\0\0\0\0\0\0\0\x82\0\0\x01\0\x13\0\0\x20\x03\0\0\0\0"
                            "A0 \0";

TEST(an_smbios_table_is_read_up_to_any_damage) {
    AUTO(inventory_clear) Inventory inventory = {0};
    smbios_parse(table, sizeof table, 0x0204, &inventory);
    json_auto_t *json = schema_encode(&inventory_schema, &inventory);
    assert_json(json, "{'system':{'vendor':'Maker','product':'Model','uuid':'01020304-0506-0708-090a-0b0c0d0e0f10'},"
                      "'memory':{'installedBytes':524288,'slots':1,"
                      "'modules':[{'locator':'A0','sizeBytes':524288,'type':'DDR2','speedMTs':800}]}}");

    const size_t first_ends = 0x19 + sizeof "Maker\0Model\0";
    for (size_t size = 1; size < sizeof table; size++) {
        AUTO(free) char *cut = memcpy(xmalloc(size), table, size);
        inventory_clear(&inventory);
        smbios_parse(cut, size, 0x0206, &inventory);
        assert_text(inventory.system.uuid, size < first_ends ? NULL : "04030201-0605-0807-090a-0b0c0d0e0f10");
        assert_int_equal(inventory.memory.modules.count, 0);
    }
}

TEST(long_lists_are_cut_and_their_totals_kept) {
    AUTO(inventory_clear) Inventory whole = {0};
    for (int i = 0; i < 600; i++)
        *LIST_APPEND(&whole.pci) = (PciFunction){xasprintf("%d", i), .virtual_function = i < 500};
    AUTO(inventory_clear) Inventory document = inventory_within_limits(&whole, PCI_LISTING_ALL);
    assert_int_equal(document.pci.count, INVENTORY_MAX_PCI_FUNCTIONS);
    assert_int_equal(document.totals.pci, 600);
    assert_text(document.pci.items[99].address, "599");
    assert_owned_text(string_list_join(&document.truncated, " "), "pci");
}

TEST(the_longest_values_still_fit) {
    AUTO(inventory_clear) Inventory whole = {0};
    for (int i = 0; i < INVENTORY_MAX_DISKS; i++) {
        Disk *disk = LIST_APPEND(&whole.disks);
        *disk = (Disk){.size_bytes = MAX_PLAUSIBLE_BYTES};
        char **texts[] = {&disk->name, &disk->path, &disk->vendor, &disk->model, &disk->serial, &disk->wwn};
        FOR_EACH_IN_ARRAY(text, texts)
            **text = xasprintf("%0*d", INVENTORY_MAX_TEXT_BYTES, i);
    }
    AUTO(inventory_clear) Inventory document = inventory_within_limits(&whole, PCI_LISTING_ALL);
    json_auto_t *json = schema_encode(&inventory_schema, &document);
    assert_in_range(json_dumpb(json, NULL, 0, JSON_COMPACT), INVENTORY_MAX_BYTES / 2, INVENTORY_MAX_BYTES);
    assert_int_equal(document.totals.disk_bytes, INT64_MAX);
    assert_owned_text(string_list_join(&document.truncated, " "), "disks");
}

TEST(versions_are_found_in_what_programs_print) {
    assert_owned_text(os_parse_version("k3s version v1.33.4+k3s1 (148243c4)\ngo version go1.24.5\n"), "v1.33.4+k3s1");
    assert_owned_text(os_parse_version("containerd github.com/containerd/containerd/v2 v2.1.4 75cb2b"), "v2.1.4");
    assert_owned_text(os_parse_version("Docker version 28.3.3, build bea959c"), "28.3.3");
    assert_owned_text(os_parse_version("usage: v"), NULL);
}

TEST(nonsense_from_a_hook_is_refused_whole) {
    static const struct {
        const char *output;
        const char *complaint;
    } cases[] = {
        {"[]", "expected an object"},
        {"{\"checks\": {}}", "checks: expected a list"},
        {"{\"checks\": [{\"name\": \"Two Words\", \"result\": \"Pass\"}]}", "name must be"},
        {"{\"checks\": [{\"name\": \"a\"}]}", "the result of the check a"},
        {"{\"components\": [{\"name\": \"a\"}, {\"version\": \"1\"}]}", "a component has no name"},
        {"{\"components\": [{\"name\": \"a\", \"version\": 1}]}", "version: expected a string"},
    };
    FOR_EACH_IN_ARRAY(row, cases) {
        HookFindings findings = {0};
        Error error;
        assert_true(hook_findings_parse("hook", row->output, strlen(row->output), &findings, &error) < 0);
        assert_contains(error.message, row->complaint);
        assert_int_equal(findings.components.count + findings.checks.count, 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(placeholders_are_left_out),
        cmocka_unit_test(cpuinfo_is_read_whatever_we_were_built_for),
        cmocka_unit_test(an_smbios_table_is_read_up_to_any_damage),
        cmocka_unit_test(long_lists_are_cut_and_their_totals_kept),
        cmocka_unit_test(the_longest_values_still_fit),
        cmocka_unit_test(versions_are_found_in_what_programs_print),
        cmocka_unit_test(nonsense_from_a_hook_is_refused_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
