/* The built-in collectors. */
#ifndef GCSIM_COLLECTORS_H
#define GCSIM_COLLECTORS_H

#include "core/vm/collector.h"

const Collector *collector_at(int index); /* NULL past the end */

#endif
