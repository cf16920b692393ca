/* The text in which LVM keeps a volume group: `name { key = 1  list = ["a", 2] }`. */
#pragma once

#include "lib/base/json.h"

/* Sections become objects. A value that is no whole number or UTF-8 string is null. NULL if it is malformed. */
json_t *lvm_text_parse(const char *text);
