/* The readiness checks, as a pure function of what was found. No message holds a value that always moves. */
#pragma once

#include "agent/checks/input.h"

/* Ours, then the hooks', with the settings' severities and the host's ignoreChecks applied. */
CheckList checks_evaluate(const CheckInput *input);
bool checks_allow_ready(const CheckList *checks);
