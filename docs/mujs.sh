#!/bin/sh
# Adds the calls of gcsim_trace.h to MuJS 1.3.2. Run it in the folder of MuJS's source.
# sizing.md walks through it.
set -e

# after FILE PATTERN LINE: adds LINE after each line that matches.
after() { sed -i "/$2/a $3" "$1"; }
before() { sed -i "/$2/i $3" "$1"; }

# Start the trace, and end it before the VM frees everything.
after jsi.h 'include "mujs.h"' '#include "gcsim_trace.h"'
before main.c 'include "mujs.h"' '#define GCSIM_TRACE_IMPLEMENTATION\n#include "gcsim_trace.h"'
before main.c 'J = js_newstate' \
  'gcsim_trace_open(getenv("TRACE"), getenv("K") ? atol(getenv("K")) : 100);'
before main.c 'js_freestate' 'gcsim_trace_close();'

# Allocate: objects, properties, strings, environments and functions. Then resize, and free.
after jsproperty.c 'J->gcobj = obj' 'gcsim_trace_allocate(obj, sizeof *obj, 1);'
after jsproperty.c '++obj->count' 'gcsim_trace_allocate(node, sizeof *node, 2);'
after jsrun.c 'J->gcstr = v' 'gcsim_trace_allocate(v, soffsetof(js_String, p) + n + 1, 3);'
after jsrun.c 'J->gcenv = E' 'gcsim_trace_allocate(E, sizeof *E, 4);'
after jscompile.c 'J->gcfun = F' 'gcsim_trace_allocate(F, sizeof *F, 5);'
before jsrun.c 'array = js_realloc' 'void *old = obj->u.a.array;'
after jsrun.c 'array = js_realloc' \
  'gcsim_trace_resize(old, obj->u.a.array, newcap * sizeof(js_Value));'
before jsrun.c 'actx, ptr, 0)' 'gcsim_trace_free(ptr);'

# Roots.
sed -i -E 's/jsG_mark[a-z]+\(J, mark, (J->.*)\)/gcsim_trace_root(\1), &/' jsgc.c

# edges FUNCTION PREFIX FROM: where FUNCTION tests the mark of a pointer whose expression starts
# with PREFIX, that is an edge from FROM.
edges() {
  sed -i -E "/^static void jsG_$1/,/^}/ \
    s/($2[^ ]*)->gcmark !=/(gcsim_trace_edge($3, \1), \1)->gcmark !=/" jsgc.c
}
edges markstack 'v->' NULL
edges scanobject 'v->' 'obj->u.a.array'
edges scanobject 'obj->' obj
edges markproperty 'node->' node
edges markenvironment 'env->variables' env
edges markfunction 'fun->' fun

# The edges that it follows without a test.
before jsgc.c 'env = env->outer' 'gcsim_trace_edge(env, env->outer);'
before jsgc.c 'jsG_markproperty(J, mark, node->left' \
  'gcsim_trace_edge(node, node->left), gcsim_trace_edge(node, node->right);'
before jsgc.c 'if (obj->prototype' 'gcsim_trace_edge(obj, obj->properties);'
after jsgc.c 'obj->u.a.simple) {' 'gcsim_trace_edge(obj, obj->u.a.array);'

# Collect every K allocations, and say when the marking is over.
sed -i 's/J->gccounter > J->gcthresh/& || gcsim_trace_is_due()/' jsrun.c
before jsgc.c 'Free everything not marked' 'gcsim_trace_end_marking();'
