#include "cli/explain/facts.h"

#include "lib/base/text.h"

const char *const subject_type_names[] = {"host", "machine", "cluster", NULL};

/* clang-format off */
DEFINE_SCHEMA(facts_schema, Facts,
    FIELD(Facts, now, "now"),
    FIELD_LIST(Facts, leader_leases, "leases", lease_schema),
    FIELD(Facts, leader_seen_renewing, "leaderSeenRenewing"),
    FIELD_LIST(Facts, clusters, "clusters", cluster_schema),
    FIELD_LIST(Facts, machines, "machines", machine_schema),
    FIELD_LIST(Facts, ferrule_machines, "ferrulemachines", ferrule_machine_schema),
    FIELD_LIST(Facts, hosts, "ferrulehosts", host_schema),
    FIELD_LIST(Facts, reports, "ferrulereports", report_schema),
    FIELD_LIST(Facts, secrets, "secrets", bare_object_schema),
    FIELD_LIST(Facts, logs, "logs", secret_schema));
/* clang-format on */

static int parse_type(const char *word, size_t length, SubjectType *ret, Error *error) {
    static const char *const spellings[] = {
        [SUBJECT_HOST] = "host hosts ferrulehost ferrulehosts fh",
        [SUBJECT_MACHINE] = "machine machines ma ferrulemachine ferrulemachines fm",
        [SUBJECT_CLUSTER] = "cluster clusters cl",
    };
    /* `kubectl get -o name` puts the API group after a dot. */
    AUTO(free) char *type = text_lower(xstrndup(word, length));
    type[strcspn(type, ".")] = '\0';
    for (size_t i = 0; i < ARRAY_SIZE(spellings); i++) {
        AUTO(string_list_clear) StringList known = string_list_split(spellings[i], " ");
        if (string_list_contains(&known, type)) {
            *ret = (SubjectType)i;
            return 0;
        }
    }
    return error_set(error, EINVAL, "\"%s\" is not host, machine or cluster", type);
}

int subject_parse(const char *const *words, size_t count, Subject *ret, Error *error) {
    const char *slash = count > 0 ? strchr(words[0], '/') : NULL;
    if (count == 0 || count > (slash ? 1 : 2))
        return error_set(error, EINVAL, "name one object, as in host/NAME");

    *ret = (Subject){SUBJECT_HOST, .name = slash ? slash + 1 : words[count - 1]};
    int r = slash || count == 2 ? parse_type(words[0], strcspn(words[0], "/"), &ret->type, error) : 0;
    if (r < 0)
        return r;
    return text_is_dns_subdomain(ret->name) ? 0 : error_set(error, EINVAL, "\"%s\" cannot be a name", ret->name);
}

const void *facts_find(const void *items, size_t count, size_t item_size, const char *name) {
    for (size_t i = 0; name && i < count; i++) {
        const ObjectMeta *object = (const void *)((const char *)items + i * item_size);
        if (streq(object->name, name))
            return object;
    }
    return NULL;
}

const char *machine_ferrule_name(const Machine *machine) {
    bool is_ours = machine && contract_ref_is_of_kind(&machine->spec.infrastructure, &ferrule_machine_kind);
    return is_ours ? machine->spec.infrastructure.name : NULL;
}

const char *ferrule_machine_owner_name(const FerruleMachine *machine) {
    const OwnerReference *owner = machine ? meta_find_owner(&machine->meta, CAPI_GROUP, machine_kind.name) : NULL;
    return owner ? owner->name : NULL;
}

static void set_machine_scene(Scene *scene, const char *name) {
    const Facts *facts = scene->facts;
    scene->machine = FACTS_FIND(&facts->machines, name);
    scene->ferrule_machine =
        FACTS_FIND(&facts->ferrule_machines, scene->machine ? machine_ferrule_name(scene->machine) : name);
    if (!scene->machine)
        scene->machine = FACTS_FIND(&facts->machines, ferrule_machine_owner_name(scene->ferrule_machine));
    if (scene->machine)
        scene->cluster_name = scene->machine->spec.cluster_name;
    if (!scene->ferrule_machine)
        return;

    /* A host that has gone on to another machine says nothing about this one. */
    const Host *host = FACTS_FIND(&facts->hosts, scene->ferrule_machine->status.host_name);
    const char *id = ferrule_machine_recorded_id(scene->ferrule_machine);
    if (host && host->spec.assignment && streq(host->spec.assignment->id, id))
        scene->host = host;
}

static void set_host_scene(Scene *scene, const char *name) {
    const Facts *facts = scene->facts;
    scene->host = FACTS_FIND(&facts->hosts, name);
    const Assignment *assignment = scene->host ? scene->host->spec.assignment : NULL;
    if (!assignment)
        return;
    scene->cluster_name = assignment->cluster;
    scene->ferrule_machine = FACTS_FIND(&facts->ferrule_machines, assignment->machine);
    scene->machine = FACTS_FIND(&facts->machines, ferrule_machine_owner_name(scene->ferrule_machine));
}

Scene scene_of(const Facts *facts, const Subject *subject) {
    Scene scene = {facts, subject->namespace};
    if (subject->type == SUBJECT_HOST)
        set_host_scene(&scene, subject->name);
    else if (subject->type == SUBJECT_MACHINE)
        set_machine_scene(&scene, subject->name);
    else
        scene.cluster_name = subject->name;
    scene.cluster = FACTS_FIND(&facts->clusters, scene.cluster_name);
    scene.report = scene.host ? FACTS_FIND(&facts->reports, scene.host->meta.name) : NULL;
    return scene;
}
