/* A line of a GarCoSim trace: an operation, then attributes such as `T1 O17` in any order. */
#ifndef GCSIM_LINE_H
#define GCSIM_LINE_H

#include "core/formats/source.h"

/* Attributes go by the low five bits of their letter, in either case. No letter has those of #. */
enum { SLOT_ATTRIBUTE = 0, ATTRIBUTES = 32 };

/* Set the source's input and error, leave the rest zero, and begin the source. */
typedef struct Line {
    Source source;
    uint64_t number;
    int operation;           /* in lower case; '%' for a comment, and END_OF_FILE after the last */
    uint32_t given, unclear; /* a bit for each attribute; unclear is repeated, or no number */
    uint64_t values[ATTRIBUTES];
} Line;

/* Goes on to the next line that is not blank, and reads only its operation. */
Status line_next(Line *line);
void line_read_attributes(Line *line);

/* Keeps the reason with the line's number, and returns STATUS_REFUSED. */
Status line_refuse(Line *line, const char *format, ...) __attribute__((format(printf, 2, 3)));
Status line_refuse_attribute(Line *line, char letter);
Status line_locate_error(Line *line); /* adds the number to an error of any kind */

static inline unsigned attribute_of(int letter) {
    return letter == '#' ? SLOT_ATTRIBUTE : (unsigned)letter % ATTRIBUTES;
}

/* False if the line lacks that attribute, or does not give it one number. */
HOT_INLINE bool line_get(const Line *line, char letter, uint64_t *value) {
    *value = line->values[attribute_of(letter)];
    return (line->given & ~line->unclear) >> attribute_of(letter) & 1;
}

HOT_INLINE Status line_need(Line *line, char letter, uint64_t *value) {
    return LIKELY(line_get(line, letter, value)) ? STATUS_OK : line_refuse_attribute(line, letter);
}

Status line_need_at_most(Line *line, char letter, uint64_t limit, uint64_t *value);

#endif
