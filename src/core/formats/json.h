/* Just enough of JSON to find where its values begin and end. Nothing here decodes one. */
#ifndef GCSIM_JSON_H
#define GCSIM_JSON_H

#include "core/formats/formats.h"
#include "core/formats/source.h"

/* The next byte that is not white space. It stays unread. */
HOT_INLINE int json_peek(Source *source) {
    for (;; source->at++) {
        if (LIKELY(*source->at > ' ')) return *source->at;
        int byte = source_peek(source);
        if (byte != ' ' && byte != '\n' && byte != '\r' && byte != '\t') return byte;
    }
}

/* Reads that byte if it comes next. */
HOT_INLINE bool json_take(Source *source, char byte) {
    if (json_peek(source) != byte) return false;
    source->at++;
    return true;
}

/* Says that the file is cut short, or else that `wanted` should come here. */
Status json_refuse(Source *source, const char *wanted);

Status json_skip_value(Source *source);

/* Appends what stands between a string's quotes to the first `*length` bytes of `text`. */
Status json_copy_string(Source *source, Block *text, size_t *length);

#endif
