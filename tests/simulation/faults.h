/* The events of a history: faults, and the ordinary changes that give them something to disturb. */
#pragma once

#include <stdbool.h>

/* Makes one happen, chosen by chance. */
void faults_strike(bool with_operations);
/* Ends every fault that would last. */
void faults_heal(void);
void faults_clear(void);
