#include "agent/cluster/kubeconfig.h"

#include <unistd.h>

#include "lib/base/encoding.h"
#include "lib/base/file.h"
#include "lib/base/paths.h"
#include "lib/base/text.h"
#include "lib/base/yaml_tree.h"

#define CREDENTIAL_NAME "ferrule.kubeconfig"

static bool is_absent(const char *path) {
    return access(path, F_OK) < 0 && errno == ENOENT;
}

static char *find_file(const char *flag) {
    const char *path = flag ?: PATH_KUBECONFIG, *credentials = getenv("CREDENTIALS_DIRECTORY");
    AUTO(free) char *credential = credentials && !flag ? xasprintf("%s/" CREDENTIAL_NAME, credentials) : NULL;
    /* The folder can be closed to a unit's other commands, such as the --check-config before a reload. */
    if (credential && is_absent(path) && access(credential, F_OK) == 0)
        path = credential;
    return xstrdup(path);
}

int kubeconfig_digest(const char *flag, char **ret, Error *error) {
    AUTO(free) char *path = find_file(flag);
    AUTO(buffer_clear) Buffer text = {0};
    int r = file_read(path, YAML_MAX_BYTES, &text, error);
    *ret = r < 0 ? NULL : sha256_hex(buffer_text(&text), text.size);
    return r == -ENOENT ? 0 : r;
}

bool kubeconfig_overrules(const char *flag, const Redirection *redirection) {
    AUTO(free) char *digest = NULL;
    return kubeconfig_digest(flag, &digest, NULL) >= 0 && digest && !streq(digest, redirection->file_digest);
}

int kubeconfig_load(const char *flag, const Identity *identity, KubeConfig *ret, Error *error) {
    if (identity->redirection && !kubeconfig_overrules(flag, identity->redirection)) {
        schema_copy(&kube_config_schema, &identity->redirection->kubeconfig, ret);
        return 0;
    }
    AUTO(free) char *path = find_file(flag);
    if (!is_absent(path) || (flag && !identity->cluster.server))
        return kube_config_load(path, NULL, ret, error);
    schema_copy(&kube_config_schema, &identity->cluster, ret);
    return 0;
}

char *kubeconfig_path(const char *flag) {
    AUTO(free) char *here = flag && flag[0] != '/' ? get_current_dir_name() : NULL;
    return here ? xasprintf("%s/%s", here, flag) : xstrdup(flag ?: PATH_KUBECONFIG);
}
