/* What a hook prints. */
#pragma once

#include "agent/hooks/hook.h"

/* The limits that the FerruleReport CRD enforces. */
#define MAX_CHECKS 64
#define CHECK_MAX_MESSAGE_BYTES 512
#define CHECK_MAX_REMEDY_BYTES 256

#define HOOK_MAX_CHECKS 32

/* Blank output is no findings. `ret` starts zeroed, and stays so on failure. */
MUST_USE int hook_findings_parse(const char *hook_name, const char *text, size_t size, HookFindings *ret, Error *error);

/* A hook's file name as a part of a check's or unit's name: "10-RAID.sh" is "10-raid-sh". Allocated. */
char *hook_slug(const char *path);
