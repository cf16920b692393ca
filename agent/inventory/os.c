#include "agent/inventory/os.h"

#include <ctype.h>
#include <sys/utsname.h>

#include "agent/host/distributions.h"
#include "agent/inventory/parts.h"
#include "agent/inventory/sysfs.h"
#include "agent/inventory/value.h"
#include "lib/base/text.h"

static char *find_program(const char *const *names) {
    static const char *const folders[] = {"/usr/local/bin", "/usr/bin", "/opt/bin", "/usr/local/sbin", "/usr/sbin"};
    for (; *names; names++) {
        FOR_EACH_IN_ARRAY(folder, folders) {
            AUTO(free) char *path = xasprintf("%s/%s", *folder, *names);
            if (access(path, X_OK) == 0)
                return TAKE(path);
        }
    }
    return NULL;
}

char *os_find_kubelet(void) {
    AUTO(string_list_clear) StringList programs = DISTRIBUTIONS_LIST(program);
    string_list_take(&programs, NULL);
    return find_program((const char *const *)programs.items);
}

char *os_find_runtime(void) {
    return find_program((const char *const[]){"containerd", "crio", "dockerd", NULL});
}

char *os_parse_version(const char *output) {
    AUTO(string_list_clear) StringList words = string_list_split(output, " \t\r\n,");
    FOR_EACH(word, &words)
        if (isdigit((unsigned char)(*word)[**word == 'v']) && strchr(*word, '.'))
            return inventory_text(*word);
    return NULL;
}

static char *release_value(const char *os_release, const char *key) {
    AUTO(free) char *value = sysfs_find_value(os_release, key, '=');
    size_t length = value ? strlen(value) : 0;
    if (length < 2 || !strchr("\"'", value[0]) || value[length - 1] != value[0])
        return inventory_text(value);
    value[length - 1] = '\0';
    return inventory_text(value + 1);
}

void os_scan(OsInfo *os) {
    struct utsname names;
    if (uname(&names) == 0) {
        os->hostname = inventory_text(names.nodename);
        os->kernel = inventory_text(names.release);
    }
    AUTO(free) char *release = file_read_trimmed("/etc/os-release") ?: file_read_trimmed("/usr/lib/os-release");
    os->id = release_value(release, "ID");
    os->version = release_value(release, "VERSION_ID");
    os->name = release_value(release, "PRETTY_NAME");

    AUTO(free) char *kubelet = os_find_kubelet();
    AUTO(free) char *runtime = os_find_runtime();
    os->kubelet = kubelet ? xstrdup(basename(kubelet)) : NULL;
    os->runtime = runtime ? xstrdup(basename(runtime)) : NULL;
}
