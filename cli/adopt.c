#include <curl/curl.h>

#include "cli/commands.h"
#include "cli/common/output.h"
#include "lib/api/core.h"
#include "lib/api/ferrule_cluster.h"
#include "lib/api/ferrule_machine.h"
#include "lib/api/host.h"
#include "lib/base/log.h"
#include "lib/base/text.h"

#define LABEL_NODE_CONTROL_PLANE "node-role.kubernetes.io/control-plane"

DEFINE_AUTO(CURLU *, curl_url_cleanup)
DEFINE_AUTO(char *, curl_free)

typedef struct Adoption {
    const Cli *cli;
    const char *namespace;
    const char *cluster;
    bool marks_control_plane;
    json_t *objects;
} Adoption;

/* The object is borrowed from the adoption. */
static json_t *add_object(Adoption *adoption, const KubeKind *kind, const char *name) {
    json_t *object = kube_object_new(kind, adoption->namespace, name);
    kube_object_set_label(object, LABEL_CLUSTER_NAME, adoption->cluster);
    json_array_append_new(adoption->objects, object);
    return object;
}

static json_t *reference_to(const KubeKind *kind, const char *name) {
    return json_pack("{s:s, s:s, s:s}", "apiGroup", FERRULE_GROUP, "kind", kind->name, "name", name);
}

/* Free hosts are linked only to Nodes of the controller's own cluster, which is the one that we are talking to. */
static json_t *own_endpoint(const Adoption *adoption) {
    AUTO(curl_url_cleanup) CURLU *url = must_allocate(curl_url());
    AUTO(curl_free) char *host = NULL;
    AUTO(curl_free) char *port = NULL;
    int64_t number;
    if (curl_url_set(url, CURLUPART_URL, kube_client_config(adoption->cli->client)->server, 0) != CURLUE_OK ||
        curl_url_get(url, CURLUPART_HOST, &host, 0) != CURLUE_OK ||
        curl_url_get(url, CURLUPART_PORT, &port, CURLU_DEFAULT_PORT) != CURLUE_OK || !text_parse_int(port, 10, &number))
        return json_object();
    bool bracketed = host[0] == '[';
    return json_pack("{s:s%, s:I}", "host", host + bracketed, strlen(host) - (bracketed ? 2 : 0), "port",
                     (json_int_t)number);
}

static int add_cluster_if_absent(Adoption *adoption, Error *error) {
    int r = cli_get(adoption->cli, &cluster_kind, adoption->cluster, NULL, error);
    if (r != -ENOENT)
        return r;
    json_put_at(add_object(adoption, &ferrule_cluster_kind, adoption->cluster), "spec.controlPlaneEndpoint",
                own_endpoint(adoption));
    json_put_at(add_object(adoption, &cluster_kind, adoption->cluster), "spec.infrastructureRef",
                reference_to(&ferrule_cluster_kind, adoption->cluster));
    return 0;
}

static void add_machine(Adoption *adoption, const char *name, bool is_control_plane) {
    json_object_set_new(add_object(adoption, &ferrule_machine_kind, name), "spec",
                        json_pack("{s:s, s:b, s:s}", "hostName", name, "adopt", true, "cleanup", "None"));

    json_t *machine = add_object(adoption, &machine_kind, name);
    if (is_control_plane)
        kube_object_set_label(machine, LABEL_CONTROL_PLANE, "");
    kube_object_set_annotation(machine, "machine." CAPI_PREFIX "exclude-node-draining", "true");
    kube_object_set_annotation(machine, "machine." CAPI_PREFIX "exclude-wait-for-node-volume-detach", "true");
    kube_object_set_annotation(machine, ANNOTATION_KEEP_NODE, "true");
    json_object_set_new(machine, "spec",
                        json_pack("{s:s, s:{s:s}, s:o}", "clusterName", adoption->cluster, "bootstrap",
                                  "dataSecretName", "", "infrastructureRef",
                                  reference_to(&ferrule_machine_kind, name)));
}

/* Applying over a Machine that merely has the same name would change what it stands for. */
static int check_name_is_free(const Adoption *adoption, const char *name, Error *error) {
    json_auto_t *ours = NULL;
    int r = cli_get(adoption->cli, &ferrule_machine_kind, name, &ours, error);
    if (r >= 0 && json_is_true(json_at(ours, "spec.adopt")) && streq(json_text_at(ours, "spec.hostName"), name))
        return 0;
    if (r == -ENOENT)
        r = cli_get(adoption->cli, &machine_kind, name, NULL, error);
    if (r >= 0)
        return error_set(error, EEXIST, "another machine is called %s already: adopt that host by hand", name);
    return r == -ENOENT ? 0 : r;
}

static int add_host(Adoption *adoption, const Host *host, Error *error) {
    json_auto_t *node = NULL;
    int r = check_name_is_free(adoption, host->meta.name, error);
    if (r >= 0 && adoption->marks_control_plane)
        r = cli_get(adoption->cli, &node_kind, host->status.node_name, &node, error);
    if (r >= 0)
        add_machine(adoption, host->meta.name,
                    json_object_get(json_at(node, "metadata.labels"), LABEL_NODE_CONTROL_PLANE));
    return r;
}

/* NULL if nothing does. */
static const char *find_obstacle(const Host *host) {
    if (host->spec.assignment)
        return "a machine holds it already";
    if (!host->status.node_name || !conditions_is_true(&host->status.conditions, HOST_CONDITION_NODE_LINKED))
        return "it is linked to no Node";
    return host->spec.maintenance ? "it has spec.maintenance" : NULL;
}

static int add_hosts(Adoption *adoption, const char *selector, Error *error) {
    json_auto_t *hosts = NULL;
    const KubeScope scope = {&host_kind, adoption->namespace, .label_selector = selector};
    size_t adopted = 0;
    int r = kube_list(adoption->cli->client, &scope, &hosts, error);
    for (size_t i = 0; r >= 0 && i < json_array_size(hosts); i++) {
        AUTO(host_clear) Host host = {0};
        r = schema_decode(&host_schema, json_array_get(hosts, i), &host, error);
        const char *obstacle = find_obstacle(&host);
        if (r >= 0 && obstacle)
            log_info("leaving out %s: %s", host.meta.name, obstacle);
        else if (r >= 0)
            r = add_host(adoption, &host, error);
        adopted += !obstacle;
    }
    if (r >= 0 && adopted == 0)
        return error_set(error, ENOENT, "the namespace %s has no free host that is linked to a Node",
                         adoption->namespace);
    return r;
}

static void warn_of_what_is_left(const Adoption *adoption) {
    const char *namespace = adoption->namespace, *cluster = adoption->cluster;
    AUTO(free) char *secret = xasprintf("%s-kubeconfig", cluster);
    if (cli_get(adoption->cli, &secret_kind, secret, NULL, NULL) == -ENOENT)
        log_warning(
            "first store the cluster's kubeconfig: kubectl -n %s create secret generic %s --from-file=value=FILE "
            "&& kubectl -n %s label secret %s " LABEL_CLUSTER_NAME "=%s",
            namespace, secret, namespace, secret, cluster);

    json_auto_t *control_planes = NULL;
    AUTO(free) char *selector = xasprintf(LABEL_CLUSTER_NAME "=%s," LABEL_CONTROL_PLANE, cluster);
    const KubeScope scope = {&machine_kind, namespace, .label_selector = selector};
    if (adoption->marks_control_plane ||
        (kube_list(adoption->cli->client, &scope, &control_planes, NULL) >= 0 && json_array_size(control_planes) > 0))
        log_warning("once a cluster has a control-plane Machine, Cluster API deletes a Machine's Node object with it, "
                    "which ends the Node's pods");
}

static int run(Cli *cli, Error *error) {
    json_auto_t *objects = json_array();
    Adoption adoption = {
        .cli = cli,
        .cluster = command_line_value(&cli->line, "cluster"),
        .marks_control_plane = command_line_has(&cli->line, "control-plane"),
        .objects = objects,
    };
    if (!adoption.cluster)
        return usage_error(error, "adopt needs --cluster NAME");
    if (!text_is_dns_subdomain(adoption.cluster) || strlen(adoption.cluster) > 63)
        return usage_error(error, "\"%s\" cannot be a Cluster's name", adoption.cluster);
    int r = cli_connect(cli, error);
    if (r < 0)
        return r;
    adoption.namespace = cli_namespace(cli);
    r = add_cluster_if_absent(&adoption, error)
            ?: add_hosts(&adoption, command_line_value(&cli->line, "selector"), error);
    if (r < 0)
        return r;

    if (cli->json) {
        json_auto_t *list = json_pack("{s:s, s:s, s:O}", "apiVersion", "v1", "kind", "List", "items", objects);
        print_json(list);
    }
    for (size_t i = 0; !cli->json && i < json_array_size(objects); i++)
        print_yaml(json_array_get(objects, i));
    warn_of_what_is_left(&adoption);
    return 0;
}

const Command adopt_command = {
    .name = "adopt",
    .section = COMMAND_FOR_FLEET,
    .summary = "Print the objects that adopt a running cluster's Nodes as Machines",
    .details =
        "It changes nothing: read the output, then give it to `kubectl apply -f -`. No bootstrap runs, and deleting\n"
        "one of these Machines neither drains its Node nor resets its host.",
    .flags =
        (const Flag[]){
            {"cluster", 0, "NAME", "the Cluster, which is printed too if it does not exist (required)"},
            {"selector", 'l', "SELECTOR", "only hosts with these labels"},
            {"control-plane", 0, NULL, "label the Machines of control-plane Nodes, which new workers wait for"},
            {0},
        },
    .run = run,
};
