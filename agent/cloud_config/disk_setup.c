/* The keys disk_setup and fs_setup. */
#include <ctype.h>

#include "agent/cloud_config/keys.h"
#include "lib/base/text.h"
#include "lib/base/yaml_schema.h"

#define MAX_MBR_PARTITIONS 4
#define MAX_WORD_BYTES 512

static DEFINE_SCHEMA(table_keys, TableStep, FIELD_ENUM(TableStep, type, "table_type", table_type_names),
                     FIELD(TableStep, overwrite, "overwrite"));

/* mkfs would cut a longer one short, and the next machine would not know its file system by it. */
static const struct {
    const char *filesystem;
    size_t max_bytes;
} label_limits[] = {{"btrfs", 255}, {"ext2", 16}, {"ext3", 16}, {"ext4", 16}, {"swap", 15}, {"vfat", 11}, {"xfs", 12}};

static int check_device(const YamlNode *node, const char *device, Error *error) {
    if (device && device[0] == '/' && strlen(device) <= MAX_WORD_BYTES)
        return 0;
    if (text_after_prefix(device, "{{"))
        return yaml_tree_error(error, node, "variables are filled in only under \"## template: jinja\"");
    return yaml_tree_error(error, node, "the device must be one of the FerruleMachine's disks: write " DISK_VARIABLE);
}

static bool is_guid(const char *text) {
    static const char form[] = "00000000-0000-0000-0000-000000000000";
    for (size_t i = 0; i < sizeof form; i++)
        if (form[i] == '0' ? !isxdigit((unsigned char)text[i]) : text[i] != form[i])
            return false;
    return true;
}

/* fdisk's 83, sgdisk's 8300, or a GUID. NULL for anything else; allocated. */
static char *read_partition_type(const char *text) {
    if (is_guid(text))
        return text_lower(xstrdup(text));
    int64_t code;
    if (!isxdigit((unsigned char)text[0]) || !text_parse_int(text, 16, &code))
        return NULL;
    code = code % 0x100 == 0 ? code / 0x100 : code;
    return code > 0 && code < 0x100 ? xasprintf("%#x", (unsigned)code) : NULL;
}

static int read_share(const YamlNode *node, TableType table, PartitionShare *share, Error *error) {
    bool has_type = node->kind == YAML_KIND_SEQUENCE && node->children.count == 2;
    const YamlNode *percent = has_type ? &node->children.items[0] : node;
    if (!text_parse_int(percent->text, 10, &share->percent) || share->percent < 1 || share->percent > 100)
        return yaml_tree_error(error, node, "each entry of layout must be PERCENT or [PERCENT, TYPE], from 1 to 100");
    if (!has_type)
        return 0;
    share->type = read_partition_type(node->children.items[1].text ?: "");
    if (!share->type || !partition_type_in(table, share->type))
        return yaml_tree_error(error, node, "the partition type must be %s",
                               table == TABLE_GPT ? "a GUID, or one of 07, 0c, 82, 83, 8e, ef and fd"
                                                  : "a code such as 83; a GUID needs \"table_type: gpt\"");
    return 0;
}

static int read_layout(const YamlNode *list, TableStep *table, Error *error) {
    if (table->type != TABLE_GPT && list->children.count > MAX_MBR_PARTITIONS)
        return yaml_tree_error(error, list, "more than %d partitions need \"table_type: gpt\"", MAX_MBR_PARTITIONS);
    int64_t total = 0;
    FOR_EACH(node, &list->children) {
        PartitionShare *share = LIST_APPEND(&table->layout);
        int r = read_share(node, table->type, share, error);
        if (r < 0)
            return r;
        total += share->percent;
        if (total > 100)
            return yaml_tree_error(error, node, "the partitions add up to more than 100 percent");
    }
    return 0;
}

static int read_table(YamlNode *node, size_t index, BootstrapData *data, Error *error) {
    if (node->kind != YAML_KIND_MAPPING)
        return yaml_tree_error(error, node, "each device of disk_setup must have table_type, layout or overwrite");
    cloud_config_drop_empty_values(node, NULL);
    AUTO(table_step_clear) TableStep table = {.device = xstrdup(node->key)};
    int r =
        check_device(node, table.device, error) ?: cloud_config_load_but(&table_keys, node, "layout", &table, error);
    const YamlNode *layout = yaml_tree_get(node, "layout");
    if (r < 0 || !layout)
        return r;

    bool wanted = layout->children.count > 0;
    if (layout->kind == YAML_KIND_SEQUENCE)
        r = read_layout(layout, &table, error);
    else if (layout->kind != YAML_KIND_NULL && yaml_schema_load_bool(layout, &wanted, NULL) < 0)
        r = yaml_tree_error(error, layout, "layout must be true, false or a list; to empty a disk, use its onRelease");
    if (r >= 0 && wanted)
        bootstrap_data_add_step(data, STEP_TABLE, xasprintf("disk_setup[%zu]", index))->table = TAKE(table);
    return r;
}

int cloud_config_read_tables(YamlNode *mapping, BootstrapData *data, Error *error) {
    if (mapping->kind != YAML_KIND_MAPPING && mapping->kind != YAML_KIND_NULL)
        return yaml_tree_error(error, mapping, "disk_setup must be a mapping, with devices as its keys");
    int r = bootstrap_data_check_count(mapping, error);
    for (size_t i = 0; r >= 0 && i < mapping->children.count; i++) {
        YamlNode *node = &mapping->children.items[i];
        if (node == yaml_tree_get(mapping, node->key))
            r = read_table(node, i, data, error);
    }
    return r;
}

static int check_names(const YamlNode *node, const FileSystemStep *step, Error *error) {
    const char *type = step->filesystem ?: "";
    if (!*type || strlen(type) > MAX_WORD_BYTES || type[strspn(type, "abcdefghijklmnopqrstuvwxyz0123456789")])
        return yaml_tree_error(error, node, "filesystem must be a type such as ext4 or xfs");
    if (!step->label)
        return 0;
    size_t limit = MAX_WORD_BYTES;
    FOR_EACH_IN_ARRAY(each, label_limits)
        limit = streq(each->filesystem, type) ? each->max_bytes : limit;
    AUTO(free) char *clean = text_clean_line(step->label, limit);
    if (!streq(text_trim(clean), step->label))
        return yaml_tree_error(
            error, node, "a label of %s must be one line of up to %zu bytes, with no blank at its ends", type, limit);
    return 0;
}

/* Options such as -J device= and -l logdev= write to a second device. */
static int check_options(const YamlNode *node, const FileSystemStep *step, Error *error) {
    FOR_EACH(option, &step->extra_opts)
        if (strchr(*option, '/') || strstr(*option, "LABEL=") || strstr(*option, "ID="))
            return yaml_tree_error(error, yaml_tree_get(node, "extra_opts"),
                                   "extra_opts cannot name a file or another device: use a command for that");
    return 0;
}

static int normalize_partition(const YamlNode *node, FileSystemStep *step, Error *error) {
    if (text_is_empty(step->partition) || streq(step->partition, "auto|any"))
        string_set(&step->partition, "any");
    const char *word = text_lower(step->partition);
    int64_t number;
    if (text_parse_int(word, 10, &number) && number >= 1 && number <= MAX_PARTITIONS)
        string_take(&step->partition, xasprintf("%d", (int)number));
    else if (!streq(word, "any") && !streq(word, "auto") && !streq(word, "none"))
        return yaml_tree_error(error, node, "partition must be any, auto, none or a number from 1 to %d",
                               MAX_PARTITIONS);
    return 0;
}

static bool names_one_place(const FileSystemStep *step) {
    return !streq(step->partition, "any") && !streq(step->partition, "auto");
}

/* With overwrite, entries that contradict each other would destroy the disk's data at each rollout. */
static int check_against(const YamlNode *node, const FileSystemStep *step, const BootstrapStep *earlier, Error *error) {
    const FileSystemStep *other = &earlier->file_system;
    if (earlier->kind == STEP_FILE_SYSTEM && streq(other->device, step->device) && names_one_place(step) &&
        streq(other->partition, step->partition))
        return yaml_tree_error(error, node, "%s formats the same place", earlier->name);
    int number =
        earlier->kind == STEP_TABLE ? device_partition_number(step->device, earlier->table.device) : NOT_ON_DISK;
    if (number == WHOLE_DISK && streq(step->partition, "none"))
        return yaml_tree_error(error, node, "\"partition: none\" would format over the table that %s makes",
                               earlier->name);
    if (number == WHOLE_DISK)
        number = (int)strtol(step->partition, NULL, 10);
    size_t count = earlier->table.layout.count;
    if (count > 0 && number > (int)count)
        return yaml_tree_error(error, node, "%s makes no partition %d", earlier->name, number);
    return 0;
}

static int read_file_system(YamlNode *node, size_t index, BootstrapData *data, Error *error) {
    if (node->kind != YAML_KIND_MAPPING)
        return yaml_tree_error(error, node, "each entry of fs_setup must be a mapping");
    const YamlNode *command = yaml_tree_get(node, "cmd");
    if (command)
        return yaml_tree_error(error, command,
                               "cmd is not supported, as it could write to any disk: use filesystem and extra_opts");
    cloud_config_drop_empty_values(node, NULL);
    size_t room = 1;
    YamlNode *options = (YamlNode *)yaml_tree_get(node, "extra_opts");
    int r = options ? cloud_config_make_list(options, "", &room, error) : 0;

    AUTO(file_system_step_clear) FileSystemStep step = {0};
    r = r ?: yaml_schema_load(&file_system_step_schema, node, UNKNOWN_KEYS_REFUSED, &step, error);
    if (streq(step.label, "None")) /* KubeadmConfig's word for no label */
        free(TAKE(step.label));
    r = r ?: check_device(node, step.device, error);
    r = r ?: check_names(node, &step, error);
    r = r ?: check_options(node, &step, error);
    r = r ?: normalize_partition(node, &step, error);
    FOR_EACH(earlier, &data->steps)
        r = r ?: check_against(node, &step, earlier, error);
    if (r >= 0)
        bootstrap_data_add_step(data, STEP_FILE_SYSTEM, xasprintf("fs_setup[%zu]", index))->file_system = TAKE(step);
    return r;
}

int cloud_config_read_file_systems(YamlNode *list, BootstrapData *data, Error *error) {
    int r = bootstrap_data_check_list(list, error);
    for (size_t i = 0; r >= 0 && i < list->children.count; i++)
        r = read_file_system(&list->children.items[i], i, data, error);
    return r;
}
