/* Marking what ephemerons keep: the value of each that is marked and has a marked key. */
#ifndef GCSIM_EPHEMERONS_H
#define GCSIM_EPHEMERONS_H

#include "core/mark/strategies.h"

/* Gives the strategy such values for roots, until there are no more. `blank` is a job with no
 * roots, and gets the sum of their efforts. Passing over the ephemerons adds to `*work`. */
Status mark_ephemeron_values(int strategy, Job *blank, uint64_t *work);

#endif
