/* Marking by the host: a strategy written in Lua, as the core sees it. */
#ifndef GCSIM_HOSTED_H
#define GCSIM_HOSTED_H

#include "core/gcsim.h"
#include "core/mark/strategies.h"

Status hosted_run(Vm *vm, Job *job);

#endif
