#include "agent/host/node_name.h"

#include "agent/host/distributions.h"
#include "lib/api/host_key.h"
#include "lib/base/file.h"
#include "lib/base/text.h"
#include "lib/kube/config.h"

#define MAX_NAME_BYTES 253
#define OVERRIDE_FLAG "--hostname-override"

StringList kubelet_evidence_paths(void) {
    StringList paths = DISTRIBUTIONS_LIST(certificate);
    StringList others[] = {DISTRIBUTIONS_LIST(kubeconfig), DISTRIBUTIONS_LIST(flag_files)};
    FOR_EACH_IN_ARRAY(list, others) {
        FOR_EACH(path, list)
            string_list_add(&paths, *path);
        string_list_clear(list);
    }
    return paths;
}

static char *name_in_certificate(const char *pem) {
    AUTO(certificate_clear) Certificate certificate = {0};
    if (!certificate_parse(pem, &certificate))
        return NULL;
    return xstrdup(text_after_prefix(certificate.user, "system:node:"));
}

static char *read_certificate_name(void) {
    char *name = NULL;
    FOR_EACH(distribution, &distributions) {
        AUTO(free) char *pem = !name && distribution->certificate ? file_read_trimmed(distribution->certificate) : NULL;
        name = name ?: name_in_certificate(pem);
    }
    FOR_EACH(distribution, &distributions) {
        Error ignored;
        AUTO(kube_config_clear) KubeConfig config = {0};
        if (!name && distribution->kubeconfig &&
            kube_config_load(distribution->kubeconfig, NULL, &config, &ignored) >= 0)
            name = name_in_certificate(config.certificate_pem);
    }
    return name;
}

char *kubelet_find_hostname_override(const char *text) {
    char *found = NULL;
    AUTO(string_list_clear) StringList lines = string_list_split(text_after_prefix(text, "\ufeff") ?: text, "\n");
    bool value_is_next = false;
    FOR_EACH(line, &lines) {
        if (strchr("#;", text_trim(*line)[0]))
            continue;
        AUTO(string_list_clear) StringList words = string_list_split(*line, " \t\"'=\\");
        FOR_EACH(word, &words) {
            if (value_is_next)
                string_set(&found, (*word)[0] == '-' ? NULL : *word);
            value_is_next = streq(*word, OVERRIDE_FLAG);
        }
        value_is_next = value_is_next && text_has_suffix(*line, "\\");
    }
    return found;
}

KubeletEvidence kubelet_evidence_read(void) {
    KubeletEvidence evidence = {.certificate_name = read_certificate_name()};
    AUTO(string_list_clear) StringList flag_files = DISTRIBUTIONS_LIST(flag_files);
    FOR_EACH(path, &flag_files) {
        AUTO(free) char *text = file_read_trimmed(*path);
        char *name = text ? kubelet_find_hostname_override(text) : NULL;
        if (name)
            string_take(&evidence.hostname_override, name);
    }
    return evidence;
}

void kubelet_evidence_clear(KubeletEvidence *evidence) {
    free(TAKE(evidence->certificate_name));
    free(TAKE(evidence->hostname_override));
}

NodeIdentity node_name_choose(const char *configured, const KubeletEvidence *evidence, const char *hostname) {
    const struct {
        const char *name;
        const char *source;
    } candidates[] = {
        {configured, "Configuration"},
        {evidence->certificate_name, "KubeletCertificate"},
        {evidence->hostname_override, "KubeletFlag"},
        {hostname, "Hostname"},
    };
    NodeIdentity node = {.joined = evidence->certificate_name};
    FOR_EACH_IN_ARRAY(candidate, candidates) {
        if (text_is_empty(candidate->name))
            continue;
        node.name = text_lower(text_trim(text_clean_line(candidate->name, MAX_NAME_BYTES)));
        node.source = xstrdup(candidate->source);
        break;
    }
    return node;
}
