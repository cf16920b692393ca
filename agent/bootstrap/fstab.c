#include "agent/bootstrap/fstab.h"

#include "lib/base/buffer.h"
#include "lib/base/text.h"

#define TAG "comment=ferrule-"

static void append_field(Buffer *line, const char *text) {
    for (const char *c = text; *c; c++)
        if (strchr(" \t\n\\", *c))
            buffer_printf(line, "\\%03o", (unsigned)*c);
        else
            buffer_append(line, c, 1);
    buffer_append_text(line, " ");
}

/* With nofail the host boots without the disk, but nothing waits for the mount either, and a kubelet that starts first
 * would write beneath it. */
static const char *ordering(const MountStep *mount, bool is_disk) {
    if (mount_is_swap(mount) || mount_has_option(mount, "noauto") || mount_has_option(mount, "x-systemd.automount"))
        return "";
    if (!is_disk)
        return ",x-systemd.before=kubelet.service";
    return mount_has_option(mount, "_netdev") ? ",x-systemd.before=remote-fs.target,x-systemd.before=kubelet.service"
                                              : ",x-systemd.before=local-fs.target";
}

char *fstab_line(const MountStep *mount, bool is_disk, const char *id) {
    AUTO(free) char *options =
        xasprintf("%s%s%s," TAG "%s", mount->options, mount_has_option(mount, "nofail") ? "" : ",nofail",
                  ordering(mount, is_disk), id);
    Buffer line = {0};
    const char *const fields[] = {mount->source, mount->target, mount->type, options};
    FOR_EACH_IN_ARRAY(field, fields)
        append_field(&line, *field);
    buffer_printf(&line, "%s %s\n", mount->dump, is_disk && !mount_is_swap(mount) ? mount->pass : "0");
    return buffer_take(&line);
}

static bool has_tag(const char *line, const char *tag) {
    AUTO(string_list_clear) StringList fields = string_list_split(line, " \t\r\n");
    if (fields.count < 4 || fields.items[0][0] == '#')
        return false;
    return mount_has_option(&(MountStep){.options = fields.items[3]}, tag);
}

char *fstab_without(const char *text, const char *id) {
    AUTO(free) char *tag = xasprintf(TAG "%s", id);
    Buffer rest = {0};
    while (*text) {
        AUTO(free) char *line = xstrndup(text, strcspn(text, "\n") + 1);
        if (!has_tag(line, tag))
            buffer_append_text(&rest, line);
        text += strlen(line);
    }
    return buffer_take(&rest);
}
