/* One function for each parser. It aborts if a promise of the parser is broken; the sanitizers look for the rest.
 * None of them opens a file, runs a program or makes a connection. */
#pragma once

#include "lib/base/error.h"
#include "lib/base/schema.h"

/* `data` has a NUL after its `size` bytes. */
typedef void FuzzFunction(const char *data, size_t size);

typedef struct FuzzTarget {
    const char *name; /* also its folder in inputs/ */
    FuzzFunction *run;
} FuzzTarget;

/* Ends with a row of NULLs. */
extern const FuzzTarget fuzz_targets[];

FuzzFunction fuzz_smbios, fuzz_sysfs, fuzz_hook_output, fuzz_lvm_text;
FuzzFunction fuzz_cloud_config, fuzz_configuration;
FuzzFunction fuzz_kubeconfig, fuzz_watch;
FuzzFunction fuzz_report, fuzz_csr;

#define require(promise) ((promise) ? (void)0 : fuzz_broken(__FILE__, __LINE__, #promise))
_Noreturn void fuzz_broken(const char *file, int line, const char *promise);

/* A failure must have said why, in one safe line. */
void require_explained(int result, const Error *error);
/* No string in the struct may steer a terminal or be longer than `max_bytes`. */
void require_clean(const Schema *schema, const void *object, size_t max_bytes);
