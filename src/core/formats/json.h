/* Just enough of JSON to read and write strings, and to find where any other value ends. */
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

/* Decodes a string, and appends it to the first `*length` bytes of `text`. */
Status json_read_string(Source *source, Buffer *text, size_t *length);

/* Reads a string into `buffer`, where it lasts until the next one. */
Status json_read_word(Source *source, Buffer *buffer, Text *word);
Status json_read_key(Source *source, Buffer *buffer, Text *key); /* likewise, with its colon */

/* JSON is UTF-8, so a byte that is no part of a character becomes U+FFFD. */
void json_write_string(FILE *file, Text text);

#endif
