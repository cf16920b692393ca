#include "agent/cloud_config/mask.h"

#include <regex.h>

#include "lib/base/buffer.h"
#include "lib/base/list.h"
#include "lib/base/text.h"

#define MASK "***"
#define MAX_LINE_BYTES 4096

/* The first group of each is kept, and the rest of the match is hidden. None may start anew all along a long run
 * that it then fails to match, or the time is quadratic. */
static const char *const patterns[] = {
    /* A PEM key, even with its end cut off. Then lines of base64, which may be one with its start cut off. */
    "(-----BEGIN [A-Z ]*PRIVATE KEY-----\n?)([^-]|\n)*[^-]",
    "^( *)[a-z0-9+/=]{60,}(\n *[a-z0-9+/]*=+)?$",
    /* token: x, --password=x, "secret": "x", K3S_TOKEN=x, client-key-data: x */
    "((token|password|passwd|secret|[-_]key|apikey|key-data)[\"']? *[:=] *)(\"[^\"\n]*\"|'[^'\n]*'|[^ \t\n]+)",
    "((^|[^a-z-])--[a-z-]*(token|password|secret|key)'? +)[^ \t\n]+",
    "((authorization: *[a-z]+|bearer) +)[^ \t\n]+",
    "(://)[^/@ \t\n]+:[^/@ \t\n]+@",
    /* A kubeadm token, a k3s token, a JSON web token, a password's hash, and any long run of hex or base64. */
    "(^|[^a-z0-9])[a-z0-9]{6}\\.[a-z0-9]{16}\\b",
    "()K10[0-9a-f]+::[^ \t\n]+",
    "(^|[^a-z0-9_-])eyJ[a-z0-9_-]+\\.[a-z0-9_.-]+",
    "()\\$(1|2[aby]|5|6|y)\\$[a-z0-9./$=]{8,}",
    "()[a-z0-9+]{40,}[a-z0-9+/=]*",
};

static char *hide_matches(const regex_t *pattern, const char *text) {
    Buffer masked = {0};
    regoff_t size = (regoff_t)strlen(text);
    regmatch_t match[2] = {{0, size}};
    for (int flags = REG_STARTEND; regexec(pattern, text, ARRAY_SIZE(match), match, flags) == 0; flags |= REG_NOTBOL) {
        buffer_printf(&masked, "%.*s" MASK, (int)match[1].rm_eo, text);
        text += match[0].rm_eo;
        size -= match[0].rm_eo;
        match[0] = (regmatch_t){0, size};
    }
    buffer_append_text(&masked, text);
    return buffer_take(&masked);
}

char *mask_block(const char *data, size_t size) {
    static regex_t compiled[ARRAY_SIZE(patterns)];
    static size_t ready;
    for (; ready < ARRAY_SIZE(patterns); ready++)
        if (regcomp(&compiled[ready], patterns[ready], REG_EXTENDED | REG_ICASE | REG_NEWLINE) != 0)
            return xstrdup(MASK);
    char *text = text_clean_block(data, size, size);
    FOR_EACH_IN_ARRAY(pattern, compiled)
        string_take(&text, hide_matches(pattern, text));
    return text;
}

char *mask_line(const char *text, size_t max_bytes) {
    AUTO(free) char *masked = mask_block(text, strnlen(text, MAX_LINE_BYTES));
    return text_clean_line(masked, max_bytes);
}

char *mask_tail(const char *data, size_t size, size_t max_bytes) {
    AUTO(free) char *masked = mask_block(data, size);
    size_t length = strlen(masked);
    const char *tail = length > max_bytes ? masked + length - max_bytes : masked;
    while ((*tail & 0xc0) == 0x80) /* the middle of a character */
        tail++;
    return xstrdup(tail);
}
