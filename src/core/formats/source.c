#include "core/formats/source.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { WINDOW_BYTES = 64 << 10 };

static void extend_tape(Source *source) {
    size_t length = (size_t)(source->at - source->untaped);
    if (!block_reserve(source->tape, source->taped + length + 1)) {
        source->error = ENOMEM;
        source->ended = true;
        return;
    }
    char *end = (char *)source->tape->data + source->taped;
    memcpy(end, source->untaped, length);
    end[length] = '\0';
    source->taped += length;
    source->untaped = source->at;
}

void source_refill(Source *source) {
    if (source->tape) extend_tape(source);
    if (source->ended) return;
    char *window = source->window.data;
    size_t kept = (size_t)(source->end - source->at), wanted = WINDOW_BYTES - kept;
    memmove(window, source->at, kept);
    size_t got = source->input.read(source->input.context, window + kept, wanted, &source->error);
    window[kept + got] = '\0';
    source->at = source->untaped = window;
    source->end = window + kept + got;
    source->end_offset += got;
    source->ended = got < wanted;
}

static bool starts_with(const Source *source, const char *bytes) {
    return strncmp(source->at, bytes, strlen(bytes)) == 0;
}

Status source_begin(Source *source) {
    if (!block_resize(&source->window, WINDOW_BYTES + 1)) return STATUS_NO_MEMORY;
    source->at = source->end = source->window.data;
    if (source_peek(source) == END_OF_FILE)
        return source_refuse(source, "byte 0: the file is empty");
    if (starts_with(source, "\x1f\x8b"))
        return source_refuse(source, "byte 0: the file is gzipped; unpack it first");
    if (starts_with(source, "\xff\xfe") || starts_with(source, "\xfe\xff"))
        return source_refuse(source, "byte 0: the file is in UTF-16; save it as UTF-8");
    if (starts_with(source, "\xef\xbb\xbf")) source->at += 3;
    return STATUS_OK;
}

void source_free(Source *source) {
    block_free(&source->window);
}

void source_start_tape(Source *source, Block *tape, size_t length) {
    source->tape = tape;
    source->taped = length;
    source->untaped = source->at;
}

Status source_stop_tape(Source *source) {
    extend_tape(source);
    source->tape = NULL;
    return source_check(source);
}

void source_play_tape(Source *source, Block *tape, size_t length, uint64_t offset) {
    source_free(source);
    source->window = *tape;
    *tape = (Block){0};
    source->at = source->window.data;
    source->end = source->at + length;
    source->end_offset = offset + length;
    source->ended = true;
}

Status source_refuse(Source *source, const char *format, ...) {
    if (source->error == ENOMEM) return STATUS_NO_MEMORY;
    char *message = source->message;
    const char *name = source->input.name;
    size_t used = name ? (size_t)snprintf(message, MAX_MESSAGE, "%.250s: ", name) : 0;
    va_list arguments;
    va_start(arguments, format);
    if (source->error)
        (void)snprintf(message + used, MAX_MESSAGE - used, "cannot read the file: %s",
                       strerror(source->error));
    else
        (void)vsnprintf(message + used, MAX_MESSAGE - used, format, arguments);
    va_end(arguments);
    return STATUS_REFUSED;
}

Status source_check(Source *source) {
    return source->error ? source_refuse(source, "cannot read the file") : STATUS_OK;
}
