/* Numbered strings, kept end to end. */
#ifndef GCSIM_STRING_TABLE_H
#define GCSIM_STRING_TABLE_H

#include <string.h>

#include "core/base/map.h"
#include "core/base/status.h"

typedef struct Text {
    const char *bytes;
    size_t length;
} Text;

#define NO_STRING UINT32_MAX

/* All zeros is empty. */
typedef struct Strings {
    Buffer text, ends;
    size_t length; /* of the text */
    uint32_t count;
    Map interned; /* by hash: a string's number plus 1 */
} Strings;

static inline Text text_of(const char *string) {
    return (Text){string, strlen(string)};
}

static inline bool text_equals(Text a, Text b) {
    return a.length == b.length && memcmp(a.bytes, b.bytes, a.length) == 0;
}

Text strings_at(const Strings *strings, uint32_t number);

/* A new string is built in pieces, and then ended. These are false when memory is short. */
bool strings_extend(Strings *strings, Text piece);
bool strings_end_one(Strings *strings);

/* Gives the number of a string, and adds it only if it has not been interned before. */
Status strings_intern(Strings *strings, Text text, uint32_t *number);
uint32_t strings_find(const Strings *strings, Text text); /* among the interned, or NO_STRING */

void strings_trim(Strings *strings); /* once no more will be added or found */
void strings_free(Strings *strings);

#endif
