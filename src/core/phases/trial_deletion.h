#ifndef GCSIM_TRIAL_DELETION_H
#define GCSIM_TRIAL_DELETION_H

#include "core/gcsim.h"

/* Call it first, so that a trial cannot fail before it has begun. */
Status reserve_for_trial(Vm *vm);

/* Frees the dead cycles. The zero list must be empty, and the barriers must do nothing but count
 * until this returns. */
Status collect_cycles(Vm *vm);

#endif
