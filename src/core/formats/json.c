#include "core/formats/json.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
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

/* A letter after a backslash stands for the byte at the same place in ESCAPED. */
static const char ESCAPE_LETTERS[] = "bfnrt", ESCAPED[] = "\b\f\n\r\t";

enum { UNIT_ESCAPE_LENGTH = sizeof "\\u0000" - 1, HIGH_SURROGATE = 0xD800, LOW_SURROGATE = 0xDC00 };

/* The UTF-16 code unit of an escape such as \u00e9, or -1. A 0 must follow the text. */
static long escaped_unit(const char *at) {
    char digits[5] = {0};
    if (at[0] != '\\' || at[1] != 'u') return -1;
    for (int i = 0; i < 4; i++) {
        digits[i] = at[2 + i];
        if (!isxdigit((unsigned char)digits[i])) return -1;
    }
    return strtol(digits, NULL, 16);
}

static bool is_surrogate(long unit, long first) {
    return unit >= first && unit < first + 0x400;
}

static char *put_utf8(char *to, long code) {
    static const unsigned char first_bits[] = {0, 0xC0, 0xE0, 0xF0};
    int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    *to++ = (char)(first_bits[more] | code >> 6 * more);
    while (more-- > 0) *to++ = (char)(0x80 | (code >> 6 * more & 0x3F));
    return to;
}

/* Decodes in place, since no escape is shorter than its meaning. Returns the new end. */
static char *unescape(char *from, char *end) {
    char *to = from = memchr(from, '\\', (size_t)(end - from));
    if (!from) return end;
    while (from < end) {
        long code = escaped_unit(from);
        if (code >= 0) {
            from += UNIT_ESCAPE_LENGTH;
            long next = escaped_unit(from);
            if (is_surrogate(code, HIGH_SURROGATE) && is_surrogate(next, LOW_SURROGATE)) {
                code = 0x10000 + ((code - HIGH_SURROGATE) << 10) + (next - LOW_SURROGATE);
                from += UNIT_ESCAPE_LENGTH;
            }
            to = put_utf8(to, code);
        } else if (*from == '\\') {
            const char *letter = memchr(ESCAPE_LETTERS, from[1], sizeof ESCAPE_LETTERS - 1);
            *to++ = *(letter ? &ESCAPED[letter - ESCAPE_LETTERS] : &from[1]);
            from += 2;
        } else {
            *to++ = *from++;
        }
    }
    return to;
}

Status json_read_string(Source *source, Buffer *text, size_t *length) {
    if (!json_take(source, '"')) return json_refuse(source, "a string");
    source_start_copy(source, text, *length);
    TRY(skip_characters(source));
    TRY(source_stop_copy(source));
    source->at++;
    char *start = text->data;
    *length = (size_t)(unescape(start + *length, start + source->copied) - start);
    return STATUS_OK;
}

Status json_read_word(Source *source, Buffer *buffer, Text *word) {
    size_t length = 0;
    Status status = json_read_string(source, buffer, &length);
    *word = (Text){buffer->data, length};
    return status;
}

Status json_read_key(Source *source, Buffer *buffer, Text *key) {
    TRY(json_read_word(source, buffer, key));
    return json_take(source, ':') ? STATUS_OK : json_refuse(source, "':' after a key");
}

/* Only brackets and quotes are matched, and a count stands in for recursion. */
Status json_skip_value(Source *source) {
    int byte = json_peek(source);
    if (byte == ',' || byte == ':' || byte == '}') return json_refuse(source, "a value");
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

/* The length of the UTF-8 character that starts here, or 0 if none does. */
static size_t character_length(const unsigned char *at, size_t available) {
    static const uint32_t lowest[] = {0, 0, 0x80, 0x800, 0x10000};
    if (*at < 0x80) return 1;
    size_t length = *at >= 0xF0 ? 4 : *at >= 0xE0 ? 3 : 2;
    if (*at < 0xC0 || *at > 0xF4 || length > available) return 0;
    uint32_t code = *at & 0x7FU >> length;
    for (size_t i = 1; i < length; i++) {
        if ((at[i] & 0xC0) != 0x80) return 0;
        code = code << 6 | (at[i] & 0x3FU);
    }
    bool is_character = code >= lowest[length] && code <= 0x10FFFF &&
                        !is_surrogate(code, HIGH_SURROGATE) && !is_surrogate(code, LOW_SURROGATE);
    return is_character ? length : 0;
}

void json_write_string(FILE *file, Text text) {
    const unsigned char *at = (const unsigned char *)text.bytes, *end = at + text.length;
    const unsigned char *unwritten = at;
    (void)fputc('"', file);
    while (at < end) {
        size_t length = character_length(at, (size_t)(end - at));
        if (length > 0 && *at >= ' ' && *at != '"' && *at != '\\') {
            at += length;
            continue;
        }
        (void)fwrite(unwritten, 1, (size_t)(at - unwritten), file);
        (void)fprintf(file, "\\u%04x", length > 0 ? *at : 0xFFFDU);
        unwritten = ++at;
    }
    (void)fwrite(unwritten, 1, (size_t)(end - unwritten), file);
    (void)fputc('"', file);
}
