#include "core/formats/json.h"

#include <inttypes.h>
#include <string.h>

Status json_refuse(Source *source, const char *wanted) {
    bool cut_short = source_peek(source) == END_OF_FILE;
    uint64_t offset = source_offset(source);
    if (cut_short) return source_refuse(source, "byte %" PRIu64 ": the file is cut short", offset);
    return source_refuse(source, "byte %" PRIu64 ": expected %s", offset, wanted);
}

/* Stops before the closing quote. */
static Status skip_characters(Source *source) {
    for (;;) {
        source->at += strcspn(source->at, "\"\\");
        int byte = source_peek(source);
        if (byte == '"') return STATUS_OK;
        if (byte == '\\') source->at++;
        if (source_peek(source) == END_OF_FILE) return json_refuse(source, "a quote");
        source->at++;
    }
}

Status json_copy_string(Source *source, Block *text, size_t *length) {
    if (!json_take(source, '"')) return json_refuse(source, "a string");
    source_start_tape(source, text, *length);
    TRY(skip_characters(source));
    TRY(source_stop_tape(source));
    *length = source->taped;
    source->at++;
    return STATUS_OK;
}

/* Only brackets and quotes are matched, and a count stands in for recursion. */
Status json_skip_value(Source *source) {
    int byte = json_peek(source);
    if (byte == ',' || byte == '}') return json_refuse(source, "a value");
    for (uint64_t depth = 0;; source->at++) {
        if (depth > 0) source->at += strcspn(source->at, "\"[]{}");
        byte = source_peek(source);
        if (byte == END_OF_FILE) return json_refuse(source, "a value");
        if (byte == '"') {
            source->at++;
            TRY(skip_characters(source));
        } else if (byte == '[' || byte == '{') {
            depth++;
            continue;
        } else if (depth == 0 && (byte == ',' || byte == '}' || byte == ']')) {
            return STATUS_OK;
        } else if (byte == ']' || byte == '}') {
            depth--;
        } else {
            continue;
        }
        if (depth == 0) break;
    }
    source->at++;
    return STATUS_OK;
}
