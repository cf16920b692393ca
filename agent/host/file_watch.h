/* Says when any of a few files may have changed, also while they or their folders do not exist yet. It speaks once a
 * minute too, for what inotify misses, such as a file system that is mounted later. */
#pragma once

#include "lib/base/list.h"
#include "lib/base/loop.h"

typedef struct FileWatch FileWatch;

/* Copies the paths. */
FileWatch *file_watch_new(sd_event *loop, const char *what, const StringList *paths, TimerCallback changed,
                          void *userdata);
void file_watch_free(FileWatch *watch);

/* Reads the files as an errand, which `what` names, so that the caller then finds them in the kernel's cache. If that
 * hangs, the result is false, and `changed` is called once it has ended. */
bool file_watch_can_read(FileWatch *watch);
