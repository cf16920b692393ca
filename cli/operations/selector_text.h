/* Reads a label selector as `kubectl get -l` takes it. Pure. */
#pragma once

#include "lib/kube/selector.h"

/* `ret` starts zeroed, and needs clearing whatever the result. An empty text is refused: from an unset shell variable,
 * it would select every host. */
MUST_USE int selector_text_parse(const char *text, LabelSelector *ret, Error *error);
