#include "agent/checks/checks.h"
#include "agent/checks/rules.h"
#include "agent/hooks/findings.h"
#include "tests/unit/unit.h"

/* A host that passes, with systemd and one required unit. */
#define HEALTHY \
    "{'settings':{'checks':{'requiredUnits':['containerd.service']}},'facts':{},'readings':{'clockSynchronized':true," \
    "'diskPath':'/var/lib','diskFreeBytes':50000000000,'diskTotalBytes':100000000000,'cgroupVersion':2," \
    "'cgroupControllers':['cpu','cpuset','memory','pids'],'sysctls':{'net.ipv4.ip_forward':'1'}}," \
    "'inventory':{'os':{'hostname':'n01'},'cpu':{'threads':8},'memory':{'totalBytes':8000000000}," \
    "'addresses':[{'address':'192.0.2.10','interface':'bond0'}]},'systemState':'running','unitState':'active'}"

#define NO_UNITS "'settings':{'checks':{'requiredUnits':[]}}"

static void decode(const Schema *schema, const json_t *world, const char *key, void *object) {
    if (json_at(world, key))
        assert_int_equal(schema_decode(schema, json_at(world, key), object, NULL), 0);
}

static CheckList evaluate(const json_t *changes) {
    json_auto_t *world = json_from(HEALTHY);
    json_object_update_recursive(world, (json_t *)changes);
    AUTO(hardware_settings_clear) HardwareSettings settings = {0};
    AUTO(host_facts_clear) HostFacts facts = {0};
    AUTO(readings_clear) Readings readings = {0};
    AUTO(inventory_clear) Inventory inventory = {0};
    AUTO(hook_findings_clear) HookFindings findings = {0};
    hardware_settings_set_defaults(&settings);
    decode(&hardware_settings_schema, world, "settings", &settings);
    decode(&host_facts_schema, world, "facts", &facts);
    decode(&readings_schema, world, "readings", &readings);
    decode(&inventory_schema, world, "inventory", &inventory);
    decode(&hook_findings_schema, world, "hook", &findings);

    Probed probed = {.has_systemd = true,
                     .system_state = xstrdup(json_text_at(world, "systemState")),
                     .boot_waits_for_us = json_at(world, "bootWaits")};
    string_map_set(&probed.unit_states, "containerd.service", json_text_at(world, "unitState"));
    char *lost = (char *)json_text_at(world, "lost");
    CheckList checks = checks_evaluate(&(CheckInput){
        &settings.checks,
        &facts,
        &inventory,
        &readings,
        &probed,
        &(Drift){.missing = {&lost, lost != NULL}},
        .awaiting_devices = probed_is_booting(&probed),
        .hooks = &(HookReportList){&(HookReport){.findings = findings}, 1},
    });
    probed_clear(&probed);
    return checks;
}

TEST(each_state_gets_its_verdict) {
    static const struct {
        const char *changes;
        const char *name;
        const char *verdict; /* its start; NULL if the check is left out */
        bool ready;
    } cases[] = {
        {"{}", "units", "Pass: active: containerd.service", true},
        {"{'inventory':{'os':{'hostname':'Rack_1'}}}", "hostname", "Fail: the host name Rack_1 cannot be"},
        {"{'inventory':{'os':{'hostname':'N01'}},'facts':{'pinnedHostname':'n01'}}", "hostname", "Pass", true},
        {"{'facts':{'pinnedHostname':'n01.example.test'}}", "hostname", "Warn: the host name has changed", true},
        {"{'systemState':'starting'}", "boot", "Fail: start-up has not finished"},
        {"{'systemState':'starting','bootWaits':true}", "boot", "Pass", true},
        {"{'systemState':'degraded'}", "boot", "Pass", true},
        {"{'systemState':'stopping'}", "boot", "Fail: the host is shutting down"},
        {"{'systemState':null}", "boot", "Unknown", true},
        {"{'unitState':'failed'}", "units", "Fail: containerd.service is failed"},
        {"{'unitState':'not-found'}", "units", "Fail: containerd.service is not installed"},
        {"{'inventory':{'nics':[{'name':'a','carrier':false,'bond':'bond0'},{'name':'spare','carrier':false}]}}",
         "network", "Warn: there is no link on a (of bond0).", true},
        {"{'facts':{'clockSkewSeconds':300}}", "clock", "Pass", true},
        {"{'facts':{'clockSkewSeconds':-301}}", "clock", "Fail: the clock is more than 300 s behind"},
        {"{'readings':{'clockSynchronized':false}}", "clock", "Warn", true},
        {"{'inventory':{'cpu':{'threads':1}}}", "cpu", "Warn", true},
        {"{'inventory':{'memory':{'totalBytes':1000000000}}}", "memory", "Warn", true},
        {"{'readings':{'diskFreeBytes':14000000000}}", "disk-space", "Warn: /var/lib has less than 15% free", true},
        {"{'readings':{'diskFreeBytes':14000000000,'imagesAreApart':true}}", "disk-space", "Pass", true},
        {"{'readings':{'diskFreeBytes':9000000000,'imagesAreApart':true}}", "disk-space",
         "Warn: /var/lib has less than 10% free", true},
        {"{'settings':{'checks':{'minMemory':'256'}}}", "settings", "Warn: checks.minMemory is 256 bytes", true},
        {"{'settings':{'checks':{'minFreeDisk':'0'}}}", "settings", "Pass", true},
        {"{'settings':{'checks':{'severity':{'swpa':'Fail'}}}}", "settings", "Warn: checks.severity names \"swpa\"",
         true},
        {"{'facts':{'ignoreChecks':['Swap']}}", "settings", "Warn: spec.ignoreChecks names \"Swap\"", true},
        {"{'facts':{'ignoreChecks':['swap','fans','hook-60-site']}}", "settings", "Pass", true},
        {"{'readings':{'cgroupVersion':1}}", "cgroups", "Warn", true},
        {"{'readings':{'traces':{'blocking':['/etc/kubernetes/kubelet.conf']}}}", "leftovers", "Fail"},
        {"{'readings':{'traces':{'blocking':['/a']}},'facts':{'joined':true}}", "leftovers", "Pass", true},
        {"{'readings':{'traces':{'blocking':['/a']}},'facts':{'assigned':true}}", "leftovers", "Pass", true},
        {"{'readings':{'traces':{'network':['cni0'],'podLogs':true}}}", "leftovers",
         "Fail: a cluster has left cni0, logs in /var/log/pods"},
        {"{'readings':{'traces':{'network':['cni0']}}}", "leftovers", "Warn: a cluster may have left cni0", true},
        {"{'readings':{'traces':{'podLogs':true,'data':['/d']}}}", "leftovers",
         "Warn: a cluster may have left logs in /var/log/pods, and data in /d", true},
        {"{'readings':{'traces':{'data':['/d']}}}", "leftovers", "Warn: a cluster's data is kept in /d", true},
        {"{}", "runtime", "Pass: containerd.service is active", true},
        {"{" NO_UNITS ",'unitState':'failed'}", "runtime", "Fail: the container runtime containerd.service is not"},
        {"{" NO_UNITS ",'unitState':'activating'}", "runtime", "Fail"},
        {"{" NO_UNITS ",'unitState':'inactive'}", "runtime", "Pass: no container runtime is meant to run", true},
        {"{" NO_UNITS ",'unitState':'inactive','readings':{'enabledRuntimes':['containerd.service']}}", "runtime",
         "Fail"},
        {"{" NO_UNITS ",'unitState':'failed','facts':{'joined':true}}", "runtime", "Warn", true},
        {"{" NO_UNITS ",'unitState':'failed','inventory':{'os':{'kubelet':{'name':'k3s'}}}}", "runtime", "Warn", true},
        {"{" NO_UNITS ",'unitState':null}", "runtime", "Unknown", true},
        {"{'inventory':{'memory':{'errors':{'correctable':1001}}}}", "memory-errors", "Warn", true},
        {"{'settings':{'checks':{'firmware':[{'component':'BMC','minVersion':'5'}]}}}", "firmware",
         "Unknown: no version is known for BMC", true},
        {"{'settings':{'checks':{'firmware':[{'component':'PM9*','minVersion':'EDA5702Q'}]}},"
         "'inventory':{'disks':[{'model':'PM983','firmware':'EDA5202Q'}]}}",
         "firmware", "Fail: PM983 is at EDA5202Q"},
        {"{'lost':'A1'}", "hardware-drift", "Fail: A1 is missing"},
        {"{'lost':'A1','systemState':'starting'}", "hardware-drift", "Unknown: devices may still be appearing"},
        {"{'lost':'A1','facts':{'ignoreChecks':['hardware-drift']}}", "hardware-drift", "Fail", true},
        {"{'lost':'A1','settings':{'checks':{'severity':{'hardware-drift':'Warn'}}}}", "hardware-drift", "Warn", true},
        {"{'lost':'A1','settings':{'checks':{'severity':{'hardware-drift':'Off'}}}}", "hardware-drift", NULL, true},
        {"{'readings':{'swapDevices':['/s']},'settings':{'checks':{'severity':{'swap':'Fail'}}}}", "swap", "Fail"},
        {"{'settings':{'checks':{'severity':{'swap':'Fail'}}}}", "swap", "Pass", true},
        {"{'hook':{'checks':[{'name':'swap','result':'Fail'}]}}", "hook-swap", "Fail"},
        {"{'hook':{'checks':[{'name':'a','result':'Pass'},{'name':'a','result':'Fail'},{'name':'a'}]}}", "a", "Fail"},
    };
    FOR_EACH_IN_ARRAY(row, cases) {
        json_auto_t *changes = json_from(row->changes);
        CheckList checks = evaluate(changes);
        AUTO(free) char *verdict = NULL;
        FOR_EACH(check, &checks)
            if (streq(check->name, row->name))
                verdict = xasprintf("%s: %s.", check_result_names[check->result], check->message ?: "");
        if ((row->verdict ? !text_after_prefix(verdict, row->verdict) : verdict != NULL) ||
            checks_allow_ready(&checks) != row->ready)
            fail_msg("%s gave %s", row->changes, verdict ?: "nothing");
        schema_clear_list(&check_schema, &checks);
    }
}

TEST(a_failure_gets_a_place_in_a_full_list) {
    json_auto_t *changes = json_from("{'hook':{'checks':[]}}");
    for (int i = 0; i < 100; i++)
        json_array_append_new(json_at(changes, "hook.checks"),
                              json_pack("{so ss}", "name", json_sprintf("c%d", i), "result", i < 99 ? "Pass" : "Fail"));
    CheckList checks = evaluate(changes);
    assert_int_equal(checks.count, MAX_CHECKS);
    assert_false(checks_allow_ready(&checks));
    schema_clear_list(&check_schema, &checks);
}

TEST(versions_are_ordered_as_vendors_mean_them) {
    static const char *const rising[][2] = {
        {"2.9.4", "2.19.1"},
        {"1.9", "1.010"},
        {"3.4", "3.4a"},
        {"3.4a", "3.4b"},
        {"3.4b", "3.5"},
        {"1.0", "1.0.1"},
        {"U30 v2.76 (02/09/2023)", "U30 v2.80"},
        {"v1.9", "1.10"},
        {"P1.20", "P2.10"},
    };
    FOR_EACH_IN_ARRAY(pair, rising) {
        assert_true(version_compare((*pair)[0], (*pair)[1]) < 0);
        assert_true(version_compare((*pair)[1], (*pair)[0]) > 0);
    }
    assert_int_equal(version_compare("V1.02.0", "1.2"), 0);
}

static Baseline baseline_of(const char *text, Inventory *inventory) {
    inventory_clear(inventory);
    decode_overlaid(&inventory_schema, text, NULL, inventory);
    return baseline_from_inventory(inventory);
}

#define NIC "'nics':[{'name':'eno1','mac':'aa:01','pciAddress':'p1'}]"
#define GPU(address) "{'type':'gpu','model':'T4','pciAddress':'" address "'}"

TEST(drift_names_the_part) {
    static const struct {
        const char *before, *after, *missing, *added;
    } cases[] = {
        {"{'disks':[{'name':'sda','serial':'A'}]}", "{'disks':[{'name':'sdb','serial':'A'}]}", "", ""},
        {"{'disks':[{'name':'sda','serial':'A'}]}", "{'disks':[{'name':'sda','serial':'B'}]}", "disk sda, 0 B, A,",
         "disk sda, 0 B, B,"},
        {"{'disks':[{'transport':'iscsi'},{'transport':'usb'}]}", "{'disks':[{'transport':'fc'}]}", "", ""},
        {"{'gpus':[" GPU("1") "," GPU("2") "," GPU("3") "]}", "{'gpus':[" GPU("1") "," GPU("3") "]}", "GPU T4, at 2,",
         ""},
        {"{'gpus':[" GPU("1") "]}", "{'gpus':[" GPU("9") "]}", "", ""},
        {"{'cpu':{'sockets':2,'model':'X'}}", "{'cpu':{'sockets':1,'model':'X'}}", "a processor, X,", ""},
        {"{'memory':{'modules':[{'locator':'D','serial':'1'},{'locator':'D'}]}}",
         "{'memory':{'modules':[{'locator':'D','serial':'2'}]}}", "D, 0 B,", ""},
        {"{" NIC "}", "{'pci':[{'address':'p1'}]}", "NIC eno1, aa:01,", ""},
        {"{" NIC "}", "{'pci':[{'address':'p1','driver':'vfio-pci'}]}", "", ""},
    };
    FOR_EACH_IN_ARRAY(row, cases) {
        AUTO(inventory_clear) Inventory inventory = {0};
        AUTO(baseline_clear) Baseline before = baseline_of(row->before, &inventory);
        AUTO(baseline_clear) Baseline after = baseline_of(row->after, &inventory);
        AUTO(drift_clear) Drift drift = baseline_compare(&before, &after, &inventory);
        assert_owned_text(string_list_join(&drift.missing, " "), row->missing);
        assert_owned_text(string_list_join(&drift.added, " "), row->added);
    }
}

TEST(a_baseline_from_another_machine_is_told_from_a_repair) {
    static const struct {
        const char *before, *after;
        bool foreign;
    } cases[] = {
        {"{'system':{'uuid':'1'}," NIC "}", "{'system':{'uuid':'2'}," NIC "}", false},
        {"{'system':{'serial':'1'}," NIC "}", "{'system':{'serial':'1'}}", false},
        {"{'system':{'serial':'1'}," NIC "}", "{'system':{'serial':'2'}}", true},
        {"{" NIC "}", "{'nics':[{'name':'eno1','mac':'aa:02'}]}", true},
        {"{" NIC "}", "{}", false},
    };
    FOR_EACH_IN_ARRAY(row, cases) {
        AUTO(inventory_clear) Inventory inventory = {0};
        AUTO(baseline_clear) Baseline before = baseline_of(row->before, &inventory);
        AUTO(baseline_clear) Baseline after = baseline_of(row->after, &inventory);
        assert_int_equal(baseline_is_foreign(&before, &after), row->foreign);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_state_gets_its_verdict),
        cmocka_unit_test(a_failure_gets_a_place_in_a_full_list),
        cmocka_unit_test(versions_are_ordered_as_vendors_mean_them),
        cmocka_unit_test(drift_names_the_part),
        cmocka_unit_test(a_baseline_from_another_machine_is_told_from_a_repair),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
