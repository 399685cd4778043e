#include "core/base/string_table.h"

Text strings_at(const Strings *strings, uint32_t number) {
    const size_t *ends = strings->ends.data;
    size_t start = number == 0 ? 0 : ends[number - 1];
    return (Text){(const char *)strings->text.data + start, ends[number] - start};
}

bool strings_extend(Strings *strings, Text piece) {
    if (!buffer_reserve(&strings->text, strings->length + piece.length + 1)) return false;
    memcpy((char *)strings->text.data + strings->length, piece.bytes, piece.length);
    strings->length += piece.length;
    return true;
}

bool strings_end_one(Strings *strings) {
    if (strings->count == NO_STRING ||
        !buffer_reserve(&strings->ends, ((size_t)strings->count + 1) * sizeof(size_t)))
        return false;
    ((size_t *)strings->ends.data)[strings->count++] = strings->length;
    return true;
}

/* The key under which the text is interned, or would be. Equal hashes take the next keys. */
static uint64_t key_for(const Strings *strings, Text text, uint32_t *number) {
    uint64_t key = text.length;
    for (size_t i = 0; i < text.length; i++) key = scramble(key ^ (unsigned char)text.bytes[i]) + 1;
    for (;; key++) {
        *number = (uint32_t)map_get(&strings->interned, key) - 1;
        if (*number == NO_STRING || text_equals(strings_at(strings, *number), text)) return key;
    }
}

uint32_t strings_find(const Strings *strings, Text text) {
    uint32_t number;
    key_for(strings, text, &number);
    return number;
}

Status strings_intern(Strings *strings, Text text, uint32_t *number) {
    uint64_t key = key_for(strings, text, number);
    if (*number != NO_STRING) return STATUS_OK;
    *number = strings->count;
    bool added = strings_extend(strings, text) && strings_end_one(strings) &&
                 map_put(&strings->interned, key, strings->count);
    return added ? STATUS_OK : STATUS_NO_MEMORY;
}

void strings_trim(Strings *strings) {
    map_free(&strings->interned);
    buffer_resize(&strings->text, strings->length + 1);
    buffer_resize(&strings->ends, strings->count * sizeof(size_t));
}

void strings_free(Strings *strings) {
    map_free(&strings->interned);
    buffer_free(&strings->text);
    buffer_free(&strings->ends);
}
