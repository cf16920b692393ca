/* An explanation, for people. */
#pragma once

#include "cli/common/command.h"
#include "cli/explain/explanation.h"

/* One finding, with its mark, message and values. */
void explanation_view_print_finding(const Finding *finding);
/* What to do about a finding, if that is known. Its command gets the --kubeconfig and --context of this run. */
void explanation_view_print_remedy(const Cli *cli, const Explanation *explanation, const Finding *finding);
void explanation_view_print(const Cli *cli, const Explanation *explanation, Timestamp now);
