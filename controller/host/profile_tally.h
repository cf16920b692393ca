/* The FerruleHostProfile reconciler, which only counts: how many hosts a profile selects, and how many have it. */
#pragma once

#include "controller/runtime/manager.h"

typedef struct ProfileTally ProfileTally;

ProfileTally *profile_tally_new(Manager *manager);
void profile_tally_free(ProfileTally *tally);
