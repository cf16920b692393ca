#include "cli/common/subject.h"

#include "lib/base/list.h"
#include "lib/base/text.h"

const char *const subject_type_names[] = {"host", "machine", "machinedeployment", "cluster", "operation", NULL};

static int parse_type(const char *spelling, size_t length, SubjectType *ret, Error *error) {
    static const char *const spellings[] = {
        [SUBJECT_HOST] = "host hosts ferrulehost ferrulehosts fh",
        [SUBJECT_MACHINE] = "machine machines ma ferrulemachine ferrulemachines fm",
        [SUBJECT_DEPLOYMENT] = "machinedeployment machinedeployments md",
        [SUBJECT_CLUSTER] = "cluster clusters cl",
        [SUBJECT_OPERATION] = "operation operations ferruleoperation ferruleoperations fo",
    };
    /* `kubectl get -o name` puts the API group after a dot. */
    AUTO(free) char *type = text_lower(xstrndup(spelling, length));
    type[strcspn(type, ".")] = '\0';
    for (size_t i = 0; i < ARRAY_SIZE(spellings); i++) {
        AUTO(string_list_clear) StringList known = string_list_split(spellings[i], " ");
        if (string_list_contains(&known, type)) {
            *ret = (SubjectType)i;
            return 0;
        }
    }
    return error_set(error, EINVAL, "\"%s\" is not host, machine, machinedeployment, cluster or operation", type);
}

int subject_parse(const char *const *arguments, size_t count, Subject *ret, Error *error) {
    const char *slash = count > 0 ? strchr(arguments[0], '/') : NULL;
    if (count == 0 || count > (slash ? 1 : 2))
        return error_set(error, EINVAL, "name one object, as in host/NAME");

    *ret = (Subject){SUBJECT_HOST, .name = slash ? slash + 1 : arguments[count - 1]};
    int r = slash || count == 2 ? parse_type(arguments[0], strcspn(arguments[0], "/"), &ret->type, error) : 0;
    if (r < 0)
        return r;
    return text_is_dns_subdomain(ret->name) ? 0 : error_set(error, EINVAL, "\"%s\" cannot be a name", ret->name);
}
