#include "agent/bootstrap/kubelet_errors.h"

#include <inttypes.h>
#include <regex.h>

/* As in: failed to \"StartContainer\" for \"NAME\" with REASON: \"Back-off pulling image \\\"IMAGE\\\" */
static const char failed_start[] = "StartContainer\\\\\" for \\\\\"([a-z0-9-]{1,63})\\\\\" with ([A-Za-z]{1,63}): "
                                   "(\\\\\"[^\"]*image[a-z ]*\\\\+\"([A-Za-z0-9_./:@-]+))?";
enum {
    CONTAINER = 1,
    REASON,
    IMAGE = 4,
    GROUP_COUNT
};

#define GROUP(line, groups, group) (int)((groups)[group].rm_eo - (groups)[group].rm_so), (line) + (groups)[group].rm_so

char *kubelet_errors_find(const Run *run, int64_t since_seconds) {
    AUTO(free) char *since = xasprintf("--since=@%" PRId64, since_seconds);
    AUTO(string_list_clear) StringList lines = {0};
    regex_t pattern;
    const char *const *argv =
        ARGV("journalctl", "--quiet", "--unit=kubelet.service", since, "--output=cat", "-n", "300");
    if (run_program_lines(run, argv, &lines, NULL) < 0 || regcomp(&pattern, failed_start, REG_EXTENDED) != 0)
        return NULL;

    /* One missing image makes other containers crash, so it comes first. */
    AUTO(free) char *image = NULL, *other = NULL;
    FOR_EACH(line, &lines) {
        regmatch_t groups[GROUP_COUNT];
        if (regexec(&pattern, *line, GROUP_COUNT, groups, 0) != 0)
            continue;
        if (groups[IMAGE].rm_so >= 0)
            string_take(&image, xasprintf("the kubelet cannot pull the image %.*s of the container %.*s",
                                          GROUP(*line, groups, IMAGE), GROUP(*line, groups, CONTAINER)));
        else
            string_take(&other, xasprintf("the container %.*s does not run (%.*s)", GROUP(*line, groups, CONTAINER),
                                          GROUP(*line, groups, REASON)));
    }
    regfree(&pattern);
    return image ? TAKE(image) : TAKE(other);
}
