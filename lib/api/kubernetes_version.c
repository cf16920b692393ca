#include "lib/api/kubernetes_version.h"

#include <ctype.h>
#include <stdlib.h>

#include "lib/base/text.h"

typedef struct Version {
    long major, minor, patch;
    const char *suffix;
} Version;

static bool parse(const char *text, Version *ret) {
    text = text_after_prefix(text, "v") ?: text;
    long *const numbers[] = {&ret->major, &ret->minor, &ret->patch};
    for (size_t i = 0; i < ARRAY_SIZE(numbers); i++) {
        text = i > 0 ? text_after_prefix(text, ".") : text;
        if (!text || !isdigit((unsigned char)*text))
            return false;
        char *end;
        *numbers[i] = strtol(text, &end, 10);
        text = end;
    }
    ret->suffix = text;
    return true;
}

static bool is_prerelease(const char *suffix) {
    return text_after_prefix(suffix, "-alpha") || text_after_prefix(suffix, "-beta") ||
           text_after_prefix(suffix, "-rc");
}

static bool suffixes_agree(const char *a, const char *b) {
    if (!*a || !*b)
        return !is_prerelease(a) && !is_prerelease(b);
    const char *rest = text_after_prefix(a + 1, b + 1) ?: text_after_prefix(b + 1, a + 1);
    return rest && !isalnum((unsigned char)*rest);
}

bool kubernetes_version_differs(const char *of_kubelet, const char *of_machine) {
    Version a, b;
    return parse(of_kubelet, &a) && parse(of_machine, &b) &&
           (a.major != b.major || a.minor != b.minor || a.patch != b.patch || !suffixes_agree(a.suffix, b.suffix));
}

bool kubernetes_version_is_next_step(const char *from, const char *to) {
    Version a, b;
    return parse(from, &a) && parse(to, &b) && !*b.suffix && a.major == b.major &&
           (b.minor - a.minor == 1 || (b.minor == a.minor && b.patch > a.patch));
}
