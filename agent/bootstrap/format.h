/* Carries out disk_setup and fs_setup. Neither is ever undone. */
#pragma once

#include "agent/cloud_config/storage.h"
#include "agent/work/run.h"

MUST_USE int format_apply_table(const Run *run, const TableStep *step, Error *error);
/* `taken` gathers the volumes that the entries have made or kept. */
MUST_USE int format_apply_file_system(const Run *run, const FileSystemStep *step, StringList *taken, Error *error);
