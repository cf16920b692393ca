/* From intent to assignment, and handing hosts out. */
#include "tests/unit/unit.h"

#include "controller/provider/pool.h"
#include "lib/base/map.h"

#define HOST \
    "{'metadata': {'namespace': 'ns', 'name': 'n01', 'labels': {'rack': 'a', 'zone': 'z1'}}, " \
    "'spec': {'user': 'key'}, 'status': {'phase': 'Available'}}"
#define CLUSTER \
    "{'failureDomainLabel': 'zone', 'networks': [{'name': 'front', 'cidr': '192.0.2.0/25'}, " \
    "{'name': 'back', 'cidr': '192.0.2.128/25'}, {'name': 'six', 'cidr': '2001:db8::/33'}, " \
    "{'name': 'far', 'cidr': '2001:db8:8000::/33'}]}"
#define REPORT \
    "{'status': {'bootID': 'b', 'capabilities': ['bootstrap', 'adopt'], 'addresses': [" \
    "{'address': '192.0.2.100', 'prefixLength': 32, 'interface': 'bond0', 'speedMbps': 50000}," \
    "{'address': '192.0.2.10', 'prefixLength': 25, 'interface': 'bond0', 'speedMbps': 50000}," \
    "{'address': '2001:db8::a', 'prefixLength': 64, 'interface': 'bond0', 'speedMbps': 50000}," \
    "{'address': '192.0.2.130', 'prefixLength': 25, 'interface': 'eno1', 'speedMbps': 1000}]," \
    "'inventory': {'cpu': {'architecture': 'amd64', 'cores': 32}, 'gpus': [{}]," \
    "'memory': {'totalBytes': 1048576000, 'installedBytes': 1073741824}," \
    "'nics': [{'name': 'ens1', 'speedMbps': 25000, 'carrier': true}, {'name': 'ens2', 'carrier': false}]," \
    "'disks': [{'path': '/root', 'sizeBytes': 104857600, 'inUse': true}, {'path': '/big', 'sizeBytes': 943718400, " \
    "'rotational': " \
    "true, 'contents': 'blank'}, {'path': '/ssd', 'sizeBytes': 209715200, 'rotational': false, 'contents': 'blank'}, " \
    "{'sizeBytes': 52428800}]}}}"
/* A small disk that is blank unless `facts` say otherwise, and a large one. */
#define BESIDE_BLANK(facts) \
    .report = \
        "'status': {'inventory': {'disks': [{'path': '/odd', 'sizeBytes': 10485760, 'contents': 'blank', 'serial': " \
        "'S1', " facts "}, {'path': '/blank', 'sizeBytes': 20971520, 'contents': 'blank', 'transport': 'sata'}]}}"

#define KEPT(group, name) "'spec': {'keptDisks': [{'name': '" name "', 'group': '" group "', 'serial': 'S1'}]}"
#define CEPH "'contents': 'ceph_bluestore', 'inUse': true, 'dormant': true"
#define WIPE_IT "; to destroy that, run: ferrulectl wipe -n ns n01 "

typedef struct ResolveCase {
    const char *spec;
    const char *outcome; /* "NAME=INTERFACE,ADDRESS" for each port and "NAME=PATH" for each disk; or the misfit */
    const char *host, *report;
    const char *failure_domain;
} ResolveCase;

static const ResolveCase cases[] = {
    {"", ""},
    {"'hostSelector': {'matchLabels': {'rack': 'a'}, 'matchExpressions': [{'key': 'gpu', 'operator': 'DoesNotExist'}, "
     "{'key': 'gpu', 'operator': 'NotIn', 'values': ['x']}, {'key': 'zone', 'operator': 'In', 'values': ['z0', 'z1']}, "
     "{'key': 'zone', 'operator': 'Exists'}]}",
     ""},
    {"'hostSelector': {'matchLabels': {'rack': 'b'}}", "labels do not match rack=b"},
    {"'hostSelector': {'matchExpressions': [{'key': 'rack', 'operator': 'NotIn', 'values': ['a', 'b']}]}",
     "labels do not match rack notin (a,b)"},
    {"'hostSelector': {'matchExpressions': [{'key': 'rack', 'operator': 'DoesNotExist'}]}",
     "labels do not match !rack"},
    {"'hostName': 'n02'", "not called n02"},
    {"", "", .failure_domain = "z1"},
    {"", "not in failure domain z2", .failure_domain = "z2"},

    {"'hardware': {'architecture': 'amd64', 'minCores': 32, 'minMemory': 1073741824, 'minGPUs': 1}", ""},
    {"'hardware': {'architecture': 'arm64'}", "architecture is not arm64"},
    {"'hardware': {'minCores': 33}", "fewer than 33 cores"},
    {"'hardware': {'minMemory': '2048Mi'}", "less than 2 GiB of memory"},
    {"'hardware': {'minGPUs': 2}", "fewer than 2 GPUs"},

    {"", "phase is NotReady", "'status': {'phase': 'NotReady'}"},
    {"", "in maintenance", "'spec': {'maintenance': true}"},
    {"", "just changed", "'metadata': {'generation': 2}"},
    {"", "not approved", "'spec': {'user': null}"},
    {"", "assigned to another machine", "'spec': {'assignment': {'id': 'x'}}"},
    {"", "no report from the agent", .report = "'status': {'bootID': null}"},
    {"", "not cleaned up after an earlier assignment: see ferrulectl explain",
     .report = "'status': {'assignment': {'state': 'Succeeded'}}"},
    {"", "the agent lacks the capability bootstrap: it has provisioning: false, or is too old",
     .report = "'status': {'capabilities': ['adopt']}"},
    {"'adopt': true", "the agent lacks the capability adopt: it has provisioning: false, or is too old",
     "'status': {'phase': 'InUse'}", "'status': {'node': {'joined': true}, 'capabilities': ['bootstrap']}"},
    {"'adopt': true", "runs no Node to adopt"},
    {"'adopt': true", "", "'status': {'phase': 'InUse'}", "'status': {'node': {'joined': true}}"},

    {"'ports': [{'network': 'back'}, {'name': 'api', 'network': 'front'}, {'network': 'six'}]",
     "back=eno1,192.0.2.130 api=bond0,192.0.2.10 six=bond0,2001:db8::a"},
    {"'ports': [{'minSpeedMbps': 25000}, {'network': 'front'}]", "port0=ens1, front=bond0,192.0.2.10"},
    {"'ports': [{}, {'interface': 'bond*'}]", "port0=eno1,192.0.2.130 port1=bond0,192.0.2.10"},
    {"'ports': [{'interface': 'ens2'}]", "no interface for port port0, called ens2"},
    {"'ports': [{'network': 'far'}]", "no interface for port far, with an address in network far"},
    {"'ports': [{'network': 'back', 'minSpeedMbps': 10000}]",
     "no interface for port back, with an address in network back, of at least 10000 Mb/s"},
    {"'ports': [{'network': 'front'}, {'name': 'b', 'network': 'front'}]",
     "no interface for port b, with an address in network front"},
    /* The endpoint may simply be the address of the one control plane host. */
    {"'ports': [{'network': 'front'}]", "front=e0,192.0.2.100",
     .report = "'status': {'addresses': [{'address': '192.0.2.100', 'prefixLength': 24, 'interface': 'e0'}]}"},

    {"'disks': [{}]", "disk0=/ssd"},
    {"'disks': [{'name': 'data', 'minSize': '201Mi'}]", "data=/big"},
    {"'disks': [{}, {'name': 'etcd', 'rotational': false}]", "disk0=/big etcd=/ssd"},
    {"'disks': [{}, {}, {}]", "no unused disk for disk2"},
    {"'disks': [{'minSize': '1Gi', 'rotational': false}]",
     "no unused disk for disk0, of at least 1 GiB, not rotational"},
    {"'disks': [{'minSize': '100Mi', 'maxSize': '199Mi'}]",
     "no unused disk for disk0, of at least 100 MiB, of at most 199 MiB"},
    {"'disks': [{}]", "disk0=/blank", BESIDE_BLANK("'contents': 'ext4'")},
    {"'disks': [{}]", "disk0=/blank", BESIDE_BLANK("'contents': null")},
    {"'disks': [{}]", "disk0=/blank", BESIDE_BLANK("'transport': 'usb'")},
    {"'disks': [{}]", "disk0=/blank", BESIDE_BLANK("'transport': 'iscsi'")},
    {"'disks': [{}]", "disk0=/blank", BESIDE_BLANK("'transport': 'fc'")},
    {"'disks': [{}]", "disk0=/blank", BESIDE_BLANK("'transport': 'nvme-of'")},
    {"'disks': [{}]", "disk0=/blank", BESIDE_BLANK("'removable': true")},
    {"'disks': [{}]", "disk0=/blank", BESIDE_BLANK("'readOnly': true")},
    {"'disks': [{}, {}]",
     "no unused disk for disk1: a disk that holds data must be wiped first, or needs contents: Any (/odd holds "
     "gpt" WIPE_IT "S1)",
     BESIDE_BLANK("'contents': 'gpt'")},
    {"'disks': [{'contents': 'Any'}, {'contents': 'Any'}]", "disk0=/blank disk1=/odd",
     BESIDE_BLANK("'contents': 'ext4'")},
    {"'disks': [{'contents': 'Any', 'serial': 'S1'}]", "no unused disk for disk0, with serial S1",
     BESIDE_BLANK("'inUse': true")},
    {"'disks': [{'transport': ['usb']}]", "disk0=/odd", BESIDE_BLANK("'transport': 'usb', 'removable': true")},
    {"'disks': [{'transport': ['nvme', 'sas']}]", "no unused disk for disk0, with transport nvme or sas",
     BESIDE_BLANK("'transport': 'usb'")},
    {"'disks': [{'serial': 'S?'}]", "disk0=/odd", BESIDE_BLANK("'removable': false")},
    {"'disks': [{'serial': 'S1'}]", "disk0=/odd", BESIDE_BLANK("'removable': true")},
    {"'disks': [{'serial': 'S?'}]",
     "no unused disk for disk0, with serial S?: a removable disk needs its exact serial or wwn",
     BESIDE_BLANK("'removable': true")},
    {"'disks': [{'model': 'SAMSUNG*', 'wwn': 'eui.*'}]", "disk0=/odd",
     BESIDE_BLANK("'model': 'SAMSUNG MZ', 'wwn': 'eui.1'")},
    {"'disks': [{'model': 'SAMSUNG*'}]", "no unused disk for disk0, with model SAMSUNG*",
     BESIDE_BLANK("'model': 'INTEL'")},

    {"'pool': 'ceph'", "", "'spec': {'pool': 'ceph'}"},
    {"'pool': 'ceph'", "not in pool ceph"},
    {"'hostName': 'n01'", "in a pool, and the machine has no spec.pool", "'spec': {'pool': 'ceph'}"},
    {"", "", "'spec': {'reservation': {'group': 'c/ours'}}, 'status': {'phase': 'Reserved'}"},
    {"", "reserved for another group: see ferrulectl hosts", "'spec': {'reservation': {'group': 'c/theirs'}}"},
    {"'disks': [{'onRelease': 'Erase'}]",
     "the agent lacks the capability wipe: it has provisioning: false, or is too old"},
    {"'disks': [{'onRelease': 'Wipe'}]", "disk0=/ssd", .report = "'status': {'capabilities': ['bootstrap', 'wipe']}"},

    {"'disks': [{'name': 'a'}, {'name': 'data'}]", "a=/blank data=/odd,kept", KEPT("c/ours", "data"),
     BESIDE_BLANK(CEPH)},
    {"'disks': [{'name': 'data'}]", "data=/blank", KEPT("c/ours", "data"), BESIDE_BLANK(CEPH ", 'serial': 'S2'")},
    {"'disks': [{'name': 'data'}]",
     "the disk that is kept as data is mounted or is swap, or the agent is too old to tell", KEPT("c/ours", "data"),
     BESIDE_BLANK("'contents': 'xfs', 'inUse': true")},
    {"'disks': [{'name': 'data', 'minSize': '11Mi'}]",
     "the disk that is kept as data no longer fits the template: change that back to keep the data (/odd holds "
     "ceph_bluestore" WIPE_IT "S1)",
     KEPT("c/ours", "data"), BESIDE_BLANK(CEPH)},
    {"'disks': [{'name': 'data', 'contents': 'Any', 'maxSize': '10Mi'}]",
     "no unused disk for data, of at most 10 MiB: a disk that is kept for another group, or under another name, must "
     "be "
     "handed over or wiped (/odd holds xfs as the disk \"data\" of c/theirs" WIPE_IT "S1)",
     KEPT("c/theirs", "data"), BESIDE_BLANK("'contents': 'xfs'")},
    {"'disks': [{'contents': 'Any', 'maxSize': '10Mi'}]",
     "no unused disk for disk0, of at most 10 MiB: a disk that belongs to LVM, RAID, ZFS, Ceph or the like must be "
     "wiped "
     "first (/odd holds ceph_bluestore" WIPE_IT "SERIAL)",
     BESIDE_BLANK(CEPH ", 'serial': '$(reboot)'")},
    /* With nothing but the kernel's name to go by, it may be any disk after a reboot. */
    {"'disks': [{'name': 'data', 'contents': 'Any'}]", "data=/blank",
     "'spec': {'keptDisks': [{'name': 'data', 'group': 'c/ours', 'path': '/odd'}]}", BESIDE_BLANK("'contents': 'xfs'")},

    {"'ports': [{'network': 'none'}]", "port none: the FerruleCluster's spec.networks has no network none"},
    {"'ports': [{'network': 'front'}, {'name': 'front'}]", "two ports are called front; give each a name of its own"},
    {"'disks': [{}, {'name': 'disk0'}]", "two disks are called disk0; give each a name of its own"},
    {"'disks': [{'minSize': '2Mi', 'maxSize': '1Mi'}]", "disk disk0: maxSize is below minSize"},
    {"'hardware': {'minMemory': 256}", "hardware.minMemory is 256 bytes: give it a unit, such as Gi"},
    {"'disks': [{'minSize': '500'}]", "disk disk0: minSize is 500 bytes: give it a unit, such as Gi"},
    {"'hardware': {'minMemory': '1e99'}", "hardware.minMemory is not a size such as 256Gi"},
};

static char *outcome_of(const Demand *demand, const Candidate *candidate) {
    Error error;
    if (demand_validate(demand, &error) < 0)
        return xstrdup(error.message);
    AUTO(assignment_clear) Assignment assignment = {0};
    char *misfit = resolve_assignment(demand, candidate, &assignment);
    if (misfit)
        return misfit;
    assert_text(assignment.user, "key");
    assert_text(assignment.provider_id, "ferrule://ns/n01");
    assert_text(string_map_get(&assignment.labels, "rack"), "a");
    AUTO(string_list_clear) StringList parts = {0};
    FOR_EACH(port, &assignment.ports)
        string_list_take(&parts, xasprintf("%s=%s,%s", port->name, port->interface, port->address ?: ""));
    FOR_EACH(disk, &assignment.disks)
        string_list_take(&parts, xasprintf("%s=%s%s", disk->name, disk->path, disk->kept ? ",kept" : ""));
    return string_list_join(&parts, " ");
}

TEST(intent_resolves_or_names_what_is_lacking) {
    AUTO(ferrule_cluster_spec_clear) FerruleClusterSpec cluster = {0};
    decode_overlaid(&ferrule_cluster_spec_schema, CLUSTER, NULL, &cluster);
    FOR_EACH_IN_ARRAY(row, cases) {
        AUTO(ferrule_machine_spec_clear) FerruleMachineSpec spec = {0};
        AUTO(host_clear) Host host = {0};
        AUTO(report_clear) Report report = {0};
        decode_overlaid(&ferrule_machine_spec_schema, "{}", row->spec, &spec);
        decode_overlaid(&host_schema, HOST, row->host, &host);
        decode_overlaid(&report_schema, REPORT, row->report, &report);
        const Demand demand = {&spec, &cluster, row->failure_domain, "192.0.2.100", .group = "c/ours"};
        assert_owned_text(outcome_of(&demand, &(Candidate){&host, &report}), row->outcome);
    }
}

#define RESERVED(more) "'spec': {'reservation': {'group': 'c/ours'}" more "}"
#define CLEANING RESERVED(", 'assignment': {'release': {}}")
#define STANDING(phase, connected, since) \
    ", 'status': {'phase': '" phase "', 'lastUpdated': '2026-01-01T00:" since \
    ":00Z', 'conditions': [{'type': 'Connected', 'status': '" connected "'}]}"
#define REBOOTING "'status': {'assignment': {'reason': 'Rebooting'}}"

TEST(a_group_waits_only_for_a_host_that_is_on_its_way) {
    static const struct {
        bool awaited;
        const char *host, *report;
    } rows[] = {
        {true, CLEANING STANDING("Releasing", "True", "00")},
        {true, CLEANING STANDING("Releasing", "False", "50"), REBOOTING},
        {false, CLEANING STANDING("Releasing", "False", "40"), REBOOTING},
        {false, CLEANING STANDING("Releasing", "False", "59")},
        {false, CLEANING STANDING("Quarantined", "True", "59")},
        {true, RESERVED("") STANDING("NotReady", "True", "50")},
        {false, RESERVED("") STANDING("NotReady", "True", "40")},
        {false, RESERVED("") STANDING("NotReady", "False", "59")},
        {false, RESERVED(", 'maintenance': true, 'assignment': {'release': {}}") STANDING("Releasing", "True", "59")},
        {false, RESERVED(", 'pool': 'other'") STANDING("NotReady", "True", "59")},
        {false, "'spec': {'reservation': {'group': 'c/theirs'}}" STANDING("NotReady", "True", "59")},
        {false, "'spec': {'reservation': {'group': 'c/ours', 'lastResort': true}}" STANDING("NotReady", "True", "59")},
    };
    const Demand demand = {&(FerruleMachineSpec){0}, &no_ferrule_cluster, .group = "c/ours", .now = {1767229200}};
    FOR_EACH_IN_ARRAY(row, rows) {
        AUTO(host_clear) Host host = {0};
        AUTO(report_clear) Report report = {0};
        decode_overlaid(&host_schema, HOST, row->host, &host);
        decode_overlaid(&report_schema, REPORT, row->report, &report);
        if (resolve_is_awaited(&demand, &(Candidate){&host, &report}) != row->awaited)
            fail_msg("%s", row->host);
    }
}

/* Hosts are called by their positions, and count how often they are looked at. */
typedef struct Fleet {
    LIST_OF(Host) hosts;
    LIST_OF(Report) reports;
    size_t looks;
    StringList woken;
    Pool *pool;
} Fleet;

static Candidate fleet_find(UNUSED const char *namespace, const char *name, void *userdata) {
    Fleet *fleet = userdata;
    int64_t position;
    assert_true(text_parse_int(name, 10, &position));
    fleet->looks++;
    return (Candidate){&fleet->hosts.items[position], &fleet->reports.items[position]};
}

static void fleet_list(const char *namespace, const StringMap *labels, CandidateList *out, void *userdata) {
    const Fleet *fleet = userdata;
    const char *serial = labels ? string_map_get(labels, "serial") : NULL;
    FOR_EACH(host, &fleet->hosts)
        if (!serial || streq(serial, meta_label(&host->meta, "serial")))
            *LIST_APPEND(out) = fleet_find(namespace, host->meta.name, userdata);
}

static void fleet_wake(UNUSED const char *namespace, const char *machine, void *userdata) {
    string_list_add(&((Fleet *)userdata)->woken, machine);
}

static void fleet_init(Fleet *fleet, size_t count, HostPhase phase) {
    fleet->pool = pool_new(&(PoolSource){fleet_find, fleet_list, fleet_wake, fleet});
    for (size_t i = 0; i < count; i++) {
        *LIST_APPEND(&fleet->hosts) = (Host){
            .meta = {.name = xasprintf("%zu", i), .namespace = xstrdup("ns")},
            .spec.user = xstrdup("key"),
            .status.phase = phase,
        };
        Report *report = LIST_APPEND(&fleet->reports);
        report->status.boot_id = xstrdup("b");
        string_list_add(&report->status.capabilities, CAPABILITY_BOOTSTRAP);
    }
}

static void fleet_clear(Fleet *fleet) {
    pool_free(fleet->pool);
    schema_clear_list(&host_schema, &fleet->hosts);
    schema_clear_list(&report_schema, &fleet->reports);
    string_list_clear(&fleet->woken);
}
DEFINE_AUTO_CLEAR(Fleet, fleet_clear)

/* The host's name, or the shortfall. */
static const char *choose(const Fleet *fleet, const char *machine) {
    static const FerruleMachineSpec anything;
    Choice choice = pool_choose(fleet->pool, &(ObjectMeta){(char *)machine, (char *)"ns"},
                                &(Demand){&anything, &no_ferrule_cluster});
    return choice.shortfall ?: choice.candidate.host->meta.name;
}

static void set_phase(const Fleet *fleet, size_t position, HostPhase phase) {
    fleet->hosts.items[position].status.phase = phase;
    pool_note_host(fleet->pool, "ns", fleet->hosts.items[position].meta.name);
}

TEST(the_smallest_host_goes_first_and_failures_never_cost_a_gpu) {
    AUTO(fleet_clear) Fleet fleet = {0};
    fleet_init(&fleet, 7, HOST_PHASE_AVAILABLE);
    string_map_set(&fleet.hosts.items[0].meta.annotations, ANNOTATION_FAILED_BOOTSTRAP, "x");
    string_map_set(&fleet.hosts.items[6].meta.annotations, ANNOTATION_FAILED_BOOTSTRAP, "y");
    fleet.hosts.items[6].status.last_failure = schema_duplicate(&host_failure_schema, &(HostFailure){.count = 3});
    LIST_APPEND(&fleet.reports.items[1].inventory.gpus);
    fleet.reports.items[2].inventory.memory_total_bytes = 1 << 30;
    fleet.reports.items[3].inventory.cores = 1;
    fleet.hosts.items[5].status.phase = HOST_PHASE_NOT_READY;

    static const char *const order[] = {"4", "0", "3", "2", "6", "1"};
    FOR_EACH_IN_ARRAY(host, order) {
        assert_text(choose(&fleet, *host), *host);
        assert_text(choose(&fleet, *host), *host); /* as after a conflict */
    }
    assert_text(choose(&fleet, "late"), "0 of 7 hosts fit: assigned to another machine (6); phase is NotReady (1). Add "
                                        "or free a host, or ask for less.");

    pool_leave(fleet.pool, "ns", "3");
    assert_true(string_list_contains(&fleet.woken, "late"));
    assert_text(choose(&fleet, "late"), "3");
}

static const char *choose_as(const Fleet *fleet, const char *machine, int64_t created, Demand demand) {
    static const FerruleMachineSpec anything;
    demand.spec = demand.spec ?: &anything;
    demand.cluster = &no_ferrule_cluster;
    const ObjectMeta meta = {(char *)machine, (char *)"ns", .created = {created}};
    Choice choice = pool_choose(fleet->pool, &meta, &demand);
    return choice.shortfall ? "none" : choice.candidate.host->meta.name;
}

TEST(control_planes_come_first_and_then_the_oldest_whoever_asks) {
    AUTO(fleet_clear) Fleet fleet = {0};
    fleet_init(&fleet, 3, HOST_PHASE_NOT_READY);
    const Demand worker = {0}, other = {&(FerruleMachineSpec){.cleanup = CLEANUP_REBOOT}};
    const struct {
        const char *name;
        int64_t created;
        Demand demand;
    } machines[] = {{"young", 3, worker}, {"old", 1, worker}, {"middle", 2, other}, {"cp", 4, {.control_plane = true}}};
    FOR_EACH_IN_ARRAY(machine, machines)
        assert_text(choose_as(&fleet, machine->name, machine->created, machine->demand), "none");

    static const size_t order[] = {3, 1, 2};
    for (size_t host = 0; host < ARRAY_SIZE(order); host++) {
        __auto_type next = &machines[order[host]];
        set_phase(&fleet, host, HOST_PHASE_AVAILABLE);
        string_list_clear(&fleet.woken);
        assert_text(choose_as(&fleet, "young", 3, worker), "none");
        assert_true(string_list_contains(&fleet.woken, next->name));
        assert_text(choose_as(&fleet, next->name, next->created, next->demand), fleet.hosts.items[host].meta.name);
    }
}

TEST(a_group_takes_its_own_hosts_first_and_one_machine_waits_for_each) {
    static const char *const specs[] = {
        "'reservation': {'group': 'c/ours', 'lastResort': true}",
        "'keptDisks': [{'name': 'a', 'group': 'c/theirs'}]",
        "",
        "'keptDisks': [{'name': 'a', 'group': 'c/ours'}]",
        "'reservation': {'group': 'c/ours'}, 'assignment': {'release': {}}",
        "'reservation': {'group': 'c/ours'}",
    };
    AUTO(fleet_clear) Fleet fleet = {0};
    fleet_init(&fleet, ARRAY_SIZE(specs), HOST_PHASE_AVAILABLE);
    FOR_EACH(host, &fleet.hosts) {
        AUTO(host_clear) Host given = {0};
        AUTO(free) char *spec = xasprintf("'spec': {%s}", specs[host - fleet.hosts.items]);
        decode_overlaid(&host_schema, "{}", spec, &given);
        given.spec.user = TAKE(host->spec.user);
        host->spec = TAKE(given.spec);
        if (host->spec.reservation)
            host->status.phase = host->spec.assignment ? HOST_PHASE_RELEASING : HOST_PHASE_RESERVED;
        conditions_add(&host->status.conditions, HOST_CONDITION_CONNECTED, CONDITION_TRUE, REASON_Ready, "%s", "");
    }
    for (size_t host = ARRAY_SIZE(specs); host-- > 0;) {
        const char *name = fleet.hosts.items[host].meta.name;
        assert_text(choose_as(&fleet, name, 0, (Demand){.group = "c/ours"}), name);
    }

    set_phase(&fleet, 4, HOST_PHASE_QUARANTINED);
    assert_true(string_list_contains(&fleet.woken, "4"));
    pool_leave(fleet.pool, "ns", "2");
    assert_text(choose_as(&fleet, "4", 0, (Demand){.group = "c/ours"}), "2");
}

TEST(a_shortfall_is_brought_up_to_date_only_after_a_change) {
    AUTO(fleet_clear) Fleet fleet = {0};
    fleet_init(&fleet, 1, HOST_PHASE_PENDING);
    assert_contains(choose(&fleet, "m"), "Pending");
    pool_refresh(fleet.pool);
    assert_int_equal(fleet.woken.count, 0);

    set_phase(&fleet, 0, HOST_PHASE_NOT_READY);
    pool_refresh(fleet.pool);
    assert_contains(choose(&fleet, "m"), "NotReady");
    pool_leave(fleet.pool, "ns", "m");
    pool_refresh(fleet.pool);
    assert_int_equal(pool_refresh_delay(fleet.pool), 0);
}

enum {
    MANY = 2000
};

TEST(many_machines_at_once_take_a_few_looks_each) {
    AUTO(fleet_clear) Fleet fleet = {0};
    fleet_init(&fleet, MANY, HOST_PHASE_AVAILABLE);
    AUTO(map_clear) Map outcomes = {0};
    for (int i = 0; i < 2 * MANY; i++) {
        AUTO(free) char *machine = xasprintf("m%d", i);
        map_put(&outcomes, choose(&fleet, machine), &fleet);
    }
    assert_int_equal(outcomes.count, MANY + 1);
    assert_in_range(fleet.looks, MANY, 3 * MANY);
}

TEST(machines_with_a_label_each_take_a_few_looks_each) {
    AUTO(fleet_clear) Fleet fleet = {0};
    fleet_init(&fleet, MANY, HOST_PHASE_AVAILABLE);
    FOR_EACH(host, &fleet.hosts)
        string_map_set(&host->meta.labels, "serial", host->meta.name);
    FOR_EACH(host, &fleet.hosts) {
        const FerruleMachineSpec spec = {.host_selector.labels = host->meta.labels};
        Choice choice = pool_choose(fleet.pool, &host->meta, &(Demand){&spec, &no_ferrule_cluster});
        assert_ptr_equal(choice.candidate.host, host);
    }
    assert_in_range(fleet.looks, MANY, 3 * MANY);
}

static size_t comparisons;

/* The linker sends the pool's calls here: see --wrap in ld(1). */
/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
int __real_rank_compare(const Rank *a, const Rank *b);
int __wrap_rank_compare(const Rank *a, const Rank *b);

int __wrap_rank_compare(const Rank *a, const Rank *b) {
    comparisons++;
    return __real_rank_compare(a, b);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

TEST(hosts_that_change_while_machines_choose_are_ranked_in_a_few_comparisons_each) {
    AUTO(fleet_clear) Fleet fleet = {0};
    fleet_init(&fleet, MANY, HOST_PHASE_AVAILABLE);
    for (size_t i = 0; i < MANY; i++) {
        fleet.reports.items[i].inventory.cores = (int64_t)i;
        fleet.hosts.items[i].status.phase = i % 2 ? HOST_PHASE_NOT_READY : HOST_PHASE_AVAILABLE;
    }
    comparisons = 0;
    for (size_t i = 0; i < MANY; i++) {
        if (i < MANY / 2)
            set_phase(&fleet, 2 * i + 1, HOST_PHASE_AVAILABLE);
        const char *smallest = fleet.hosts.items[i].meta.name;
        assert_text(choose(&fleet, smallest), smallest);
    }
    assert_true(comparisons < (size_t)20 * MANY);
}

TEST(hosts_that_come_free_one_by_one_wake_a_few_machines_each) {
    AUTO(fleet_clear) Fleet fleet = {0};
    fleet_init(&fleet, MANY, HOST_PHASE_NOT_READY);
    FOR_EACH(host, &fleet.hosts)
        choose(&fleet, host->meta.name);

    size_t handled = 0;
    for (size_t i = 0; i < MANY; i++) {
        set_phase(&fleet, i, HOST_PHASE_AVAILABLE);
        const char *first = fleet.woken.items[handled];
        assert_text(choose(&fleet, first), first); /* first come, first served */
        while (++handled < fleet.woken.count)
            assert_contains(choose(&fleet, fleet.woken.items[handled]), "hosts fit");
    }
    assert_in_range(fleet.woken.count, MANY, 2 * MANY);
    assert_in_range(fleet.looks, MANY, 5 * MANY);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(intent_resolves_or_names_what_is_lacking),
        cmocka_unit_test(a_group_waits_only_for_a_host_that_is_on_its_way),
        cmocka_unit_test(control_planes_come_first_and_then_the_oldest_whoever_asks),
        cmocka_unit_test(a_group_takes_its_own_hosts_first_and_one_machine_waits_for_each),
        cmocka_unit_test(the_smallest_host_goes_first_and_failures_never_cost_a_gpu),
        cmocka_unit_test(a_shortfall_is_brought_up_to_date_only_after_a_change),
        cmocka_unit_test(many_machines_at_once_take_a_few_looks_each),
        cmocka_unit_test(machines_with_a_label_each_take_a_few_looks_each),
        cmocka_unit_test(hosts_that_change_while_machines_choose_are_ranked_in_a_few_comparisons_each),
        cmocka_unit_test(hosts_that_come_free_one_by_one_wake_a_few_machines_each),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
