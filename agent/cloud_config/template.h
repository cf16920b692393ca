/* The part of Jinja that bootstrap data may use: plain look-ups, such as {{ a.b }} and {{ a["b"] }}, and the two ways
 * to keep text as it is, {% raw %} and {{ "text" }}. */
#pragma once

#include "agent/cloud_config/variables.h"
#include "lib/base/buffer.h"

/* Appends `text` to `out` with its look-ups filled in. Errors read "SOURCE:LINE: cause". */
MUST_USE int template_render(const char *source, const char *text, const Variables *variables, Buffer *out,
                             Error *error);
