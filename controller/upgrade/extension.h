/* Cluster API's runtime extension for updates in place. The Secret from packaging/kubernetes/in-place turns it on:
 * until that exists, no port is open. Every copy of the controller serves, as Cluster API exits if it finds none. */
#pragma once

#include "controller/runtime/manager.h"

typedef struct Extension Extension;

/* `host` is the name or address in the certificate, or NULL for the shipped Service's. */
Extension *extension_new(Manager *manager, const char *address, const char *host);
/* Before the manager is freed. It may be NULL. */
void extension_free(Extension *extension);
