/* Heaps and traces in files: the header that a host includes to read and write them. */
#ifndef GCSIM_FORMATS_H
#define GCSIM_FORMATS_H

#include <stdio.h>

#include "core/base/string_table.h"
#include "core/gcsim.h"

/* ---- Reading ---- */

typedef struct Input {
    /* Fills `buffer` as fread does. After a failure, `*error` is an errno. */
    size_t (*read)(void *context, char *buffer, size_t size, int *error);
    void *context;
    const char *name; /* for messages; may be NULL */
} Input;

/* Runs a GarCoSim trace. After a failure, the lines before it have had their effect. */
Status vm_replay(Vm *vm, Input input);

struct Recorder;

/* vm_replay, noting what the trace does. It stops when the recorder fails. */
Status vm_record_replay(Vm *vm, Input input, struct Recorder *recorder);

/* Reads a V8 heap snapshot, clears the properties that are named in `cuts`, and pushes its root. */
Status vm_load(Vm *vm, Input input, const Text *cuts, size_t cut_count);

/* ---- Writing ---- */

/* The names that the host keeps. A text need last only until the next call. */
typedef struct HostNames {
    void *context;
    /* False if the host has said nothing of this object. A label that it removed has no bytes. */
    bool (*label)(void *context, uint64_t id, Text *label);
    Text (*root_name)(void *context, RootId root);
} HostNames;

/* Writes every object as a V8 heap snapshot. The host asks the file whether that succeeded. */
Status vm_save(Vm *vm, HostNames names, FILE *file);

/* ---- What imported objects are called ---- */

typedef struct Caption {
    Text text; /* good until the VM changes; `bytes` is NULL if there is none */
    char spare[64];
} Caption;

void vm_imported_label(const Vm *vm, uint64_t id, Caption *label);
void vm_imported_slot_name(const Vm *vm, uint64_t id, uint32_t slot, Caption *name);
bool vm_file_id(const Vm *vm, uint64_t id, uint64_t *file_id); /* false if it came from no file */

/* What objects of one sort share: the label, but for an object of a trace only its class. */
void vm_imported_sort(const Vm *vm, uint64_t id, Caption *sort);

/* Such as "stack[1]" or "(thread T2)". A named root has none: the host keeps its name. */
void root_caption(Root root, Caption *name);

/* The latest object with that id in its file that has not been freed, or NIL. */
Status vm_find_imported(Vm *vm, uint64_t file_id, Ref *object);

#endif
