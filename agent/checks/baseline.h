/* The parts that a host is expected to have, and how it differs from that. */
#pragma once

#include "agent/host/state.h"
#include "lib/api/assignment.h"
#include "lib/api/inventory.h"

typedef struct Part {
    char *id;          /* the same from boot to boot; like parts may share one */
    char *description; /* "DIMM_A3, 32 GiB," */
    char *pci_address;
    OptionalBool spare; /* a blank disk that nobody uses */
} Part;
typedef LIST_OF(Part) PartList;

typedef struct Baseline {
    char *machine;  /* its serial number, else its UUID */
    PartList parts; /* sorted by ID */
} Baseline;
DECLARE_SCHEMA(baseline, Baseline)

/* From an inventory whose lists are whole. What comes and goes by design, such as LUNs and USB disks, is no part. */
Baseline baseline_from_inventory(const Inventory *inventory);
/* A machine's disks are no spares, though they be blank. `assignment` may be NULL. */
void baseline_note_assigned_disks(Baseline *baseline, const Assignment *assignment);
/* Takes over which of the parts that are still there are spares. Returns whether that has changed. */
bool baseline_update_spares(Baseline *stored, const Baseline *present);
/* Allocated. */
char *baseline_hash(const Baseline *baseline);
/* Whether `stored` came with a disk image from another machine. */
bool baseline_is_foreign(const Baseline *stored, const Baseline *present);

/* Descriptions. */
typedef struct Drift {
    StringList missing;
    StringList missing_spares;
    StringList added;
} Drift;
Drift baseline_compare(const Baseline *stored, const Baseline *present, const Inventory *inventory);
void drift_clear(Drift *drift);
DEFINE_AUTO_CLEAR(Drift, drift_clear)

/* -ENOENT if there is none. `ret` starts zeroed, and stays so on failure. */
MUST_USE int baseline_read(const char *state_dir, Baseline *ret, Error *error);
MUST_USE int baseline_write(const char *state_dir, const Baseline *baseline, Error *error);
