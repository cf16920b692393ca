/* The key mounts. */
#include "agent/cloud_config/keys.h"
#include "lib/base/text.h"

#define FIELD_COUNT 6
#define MAX_FIELD_BYTES 1024

static int read_fields(const YamlNode *entry, MountStep *mount, Error *error) {
    char **fields[FIELD_COUNT] = {&mount->source,  &mount->target, &mount->type,
                                  &mount->options, &mount->dump,   &mount->pass};
    if (entry->kind != YAML_KIND_SEQUENCE || entry->children.count > FIELD_COUNT)
        return yaml_tree_error(error, entry, "each entry of mounts must be a list of up to %d fields of fstab",
                               FIELD_COUNT);
    for (size_t i = 0; i < entry->children.count; i++) {
        const YamlNode *field = &entry->children.items[i];
        AUTO(free) char *clean = text_clean_line(field->text ?: "", MAX_FIELD_BYTES);
        if (field->children.count > 0 || strlen(clean) != field->length || !streq(clean, field->text ?: ""))
            return yaml_tree_error(error, field, "a field of mounts must be one line of up to %d bytes",
                                   MAX_FIELD_BYTES);
        *fields[i] = *clean ? TAKE(clean) : NULL;
    }
    return 0;
}

static bool is_digit(const char *text) {
    return !text || (strlen(text) == 1 && strchr("0123456789", *text));
}

static int check_fields(const YamlNode *entry, const MountStep *mount, Error *error) {
    bool may_be_device = text_after_prefix(mount->source, "/") || strchr(mount->source, '=');
    if (strchr("-#", mount->source[0]) || (!may_be_device && !strchr(mount->source, ':') && streq(mount->type, "auto")))
        return yaml_tree_error(error, entry, "a disk to mount must be " DISK_VARIABLE ", LABEL= or UUID=");
    if (strpbrk(mount->type, " /") || strchr(mount->options, ' '))
        return yaml_tree_error(error, entry, "a mount's type and options cannot hold blanks");
    if (!is_digit(mount->dump) || !is_digit(mount->pass))
        return yaml_tree_error(error, entry, "the last two fields of a mount must be digits");
    AUTO(string_list_clear) StringList options = string_list_split(mount->options, ",");
    FOR_EACH(option, &options)
        if ((strstr(*option, "=/dev/") && !text_after_prefix(*option, "x-systemd.")) || streq(*option, "remount") ||
            streq(*option, "move"))
            return yaml_tree_error(error, entry, "a mount's options cannot reach another device or mount");
    return 0;
}

static int check_target(const YamlNode *entry, MountStep *mount, const BootstrapData *data, Error *error) {
    if (mount->target[0] != '/')
        return yaml_tree_error(error, entry, "a mount point must be an absolute path");
    string_take(&mount->target, cloud_config_normal_path(mount->target));
    if (text_is_empty(mount->target) || mount_point_is_vital(mount->target))
        return yaml_tree_error(error, entry, "a mount there would hide the system's own files");
    FOR_EACH(earlier, &data->steps)
        if (earlier->kind == STEP_MOUNT && path_is_within(earlier->mount.target, mount->target))
            return yaml_tree_error(error, entry, "this would hide %s: each folder is mounted once, the outer first",
                                   earlier->name);
    return cloud_config_check_path(entry, mount->target, error);
}

static int read_mount(const YamlNode *entry, size_t index, BootstrapData *data, Error *error) {
    AUTO(mount_step_clear) MountStep mount = {0};
    int r = read_fields(entry, &mount, error);
    if (r < 0)
        return r;
    if (!mount.source)
        return yaml_tree_error(error, entry, "a mount needs a device, or another source");
    if (!mount.target) { /* how cloud-init is told to leave out a mount of its own */
        string_list_take(&data->notes, xasprintf("line %zu: without a mount point, nothing is mounted", entry->line));
        return 0;
    }
    mount.type = mount.type ?: xstrdup("auto");
    mount.options = mount.options ?: xstrdup("defaults");
    if (mount_is_swap(&mount))
        string_set(&mount.target, "none");
    r = check_fields(entry, &mount, error);
    if (r >= 0 && !mount_is_swap(&mount))
        r = check_target(entry, &mount, data, error);
    mount.dump = mount.dump ?: xstrdup("0");
    mount.pass = mount.pass ?: xstrdup("2");
    if (r >= 0)
        bootstrap_data_add_step(data, STEP_MOUNT, xasprintf("mounts[%zu]", index))->mount = TAKE(mount);
    return r;
}

int cloud_config_read_mounts(YamlNode *list, BootstrapData *data, Error *error) {
    int r = bootstrap_data_check_list(list, error);
    for (size_t i = 0; r >= 0 && i < list->children.count; i++)
        r = read_mount(&list->children.items[i], i, data, error);
    return r;
}
