/* Removes what operations leave outside their hosts: a cordon that nothing wants any more, and Secrets with logs. */
#pragma once

#include "controller/runtime/manager.h"

typedef struct OperationLeftovers OperationLeftovers;

OperationLeftovers *operation_leftovers_new(Manager *manager);
