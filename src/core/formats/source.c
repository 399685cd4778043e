#include "core/formats/source.h"

#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { WINDOW_BYTES = 64 << 10 };

static void extend_copy(Source *source) {
    size_t length = (size_t)(source->at - source->uncopied);
    if (!buffer_reserve(source->copy, source->copied + length + 1)) {
        source->read_error = ENOMEM;
        source->ended = true;
        return;
    }
    char *end = (char *)source->copy->data + source->copied;
    memcpy(end, source->uncopied, length);
    end[length] = '\0';
    source->copied += length;
    source->uncopied = source->at;
}

void source_refill(Source *source) {
    if (source->copy) extend_copy(source);
    if (source->ended) return;
    char *window = source->window.data;
    size_t kept = (size_t)(source->end - source->at), wanted = WINDOW_BYTES - kept;
    memmove(window, source->at, kept);
    size_t got =
        source->input.read(source->input.context, window + kept, wanted, &source->read_error);
    window[kept + got] = '\0';
    source->at = source->uncopied = window;
    source->end = window + kept + got;
    source->end_offset += got;
    source->ended = got < wanted;
}

Status source_begin(Source *source) {
    if (!buffer_resize(&source->window, WINDOW_BYTES + 1)) return STATUS_NO_MEMORY;
    source->at = source->end = source->window.data;
    source_refill(source);
    if (strncmp(source->at, "\xef\xbb\xbf", 3) == 0) source->at += 3;
    int first = source_peek(source);
    if (first == END_OF_FILE) return source_refuse(source, "byte 0: the file is empty");
    if (first <= '~' && (isprint(first) || isspace(first))) return STATUS_OK;
    return source_refuse(source, "byte 0: the file is not plain text; unpack it if it is gzipped, "
                                 "or save it as UTF-8 if it is UTF-16");
}

void source_free(Source *source) {
    buffer_free(&source->window);
}

void source_start_copy(Source *source, Buffer *copy, size_t length) {
    source->copy = copy;
    source->copied = length;
    source->uncopied = source->at;
}

Status source_stop_copy(Source *source) {
    extend_copy(source);
    source->copy = NULL;
    return source_check(source);
}

void source_read_copy(Source *source, Buffer *copy, size_t length, uint64_t offset) {
    source_free(source);
    source->window = *copy;
    *copy = (Buffer){0};
    source->at = source->window.data;
    source->end = source->at + length;
    source->end_offset = offset + length;
    source->ended = true;
}

Status source_refuse(Source *source, const char *format, ...) {
    if (source->read_error == ENOMEM) return STATUS_NO_MEMORY;
    char reason[MAX_MESSAGE];
    va_list arguments;
    va_start(arguments, format);
    if (source->read_error)
        (void)snprintf(reason, sizeof reason, "cannot read the file: %s",
                       strerror(source->read_error));
    else
        (void)vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    const char *name = source->input.name;
    return set_error(source->error, ERROR_INPUT, NO_OBJECT, "%.250s%s%s", name ? name : "",
                     name ? ": " : "", reason);
}

Status source_check(Source *source) {
    return source->read_error ? source_refuse(source, "cannot read the file") : STATUS_OK;
}
