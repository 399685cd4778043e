#include "core/base/error.h"

#include <stdarg.h>
#include <stdio.h>

const char *const error_kind_names[ERROR_KINDS] = {
    [ERROR_OUT_OF_MEMORY] = "out-of-memory",
    [ERROR_MACHINE] = "machine",
    [ERROR_THRASHING] = "thrashing",
    [ERROR_LIMIT] = "limit",
    [ERROR_INPUT] = "input",
    [ERROR_FREED] = "freed",
    [ERROR_DEPTH] = "depth",
    [ERROR_VERIFY] = "verify",
    [ERROR_LOST] = "lost",
    [ERROR_GARBAGE] = "garbage",
    [ERROR_UNRESTORED] = "unrestored",
    [ERROR_STALE] = "stale",
    [ERROR_CORRUPT] = "corrupt",
    [ERROR_OVERLAP] = "overlap",
    [ERROR_BOUNDS] = "bounds",
    [ERROR_ADDRESS] = "address",
    [ERROR_PROTOCOL] = "protocol",
    [ERROR_LOAD] = "load",
};

Status set_error(Error *error, ErrorKind kind, uint64_t object, const char *format, ...) {
    error->kind = kind;
    error->object = object;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    return STATUS_REFUSED;
}
