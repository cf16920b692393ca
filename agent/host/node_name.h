/* The name under which this host's kubelet registers, by the best evidence that the host has. */
#pragma once

#include "lib/api/report.h"

/* What the kubelet's files say; each is NULL if they do not. */
typedef struct KubeletEvidence {
    char *certificate_name;
    char *hostname_override;
} KubeletEvidence;

KubeletEvidence kubelet_evidence_read(void);
/* The files that it reads. */
StringList kubelet_evidence_paths(void);
void kubelet_evidence_clear(KubeletEvidence *evidence);

/* The last --hostname-override in the text of an environment file, or NULL; allocated. */
char *kubelet_find_hostname_override(const char *text);

NodeIdentity node_name_choose(const char *configured, const KubeletEvidence *evidence, const char *hostname);
