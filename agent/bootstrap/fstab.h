/* Bootstrap's lines in /etc/fstab. Each has the assignment's ID among its options. Results are allocated. */
#pragma once

#include "agent/cloud_config/storage.h"

#define FSTAB "/etc/fstab"

/* With its line end. `is_disk` says that the source is a block device. */
char *fstab_line(const MountStep *mount, bool is_disk, const char *id);
/* `text` without the lines of that assignment, even if someone has edited them. */
char *fstab_without(const char *text, const char *id);
