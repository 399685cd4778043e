#include "core/formats/garcosim/line.h"

#include <inttypes.h>
#include <stdarg.h>
#include <string.h>

static bool is_blank(int byte) {
    return byte == ' ' || byte == '\t';
}

static bool ends_line(int byte) {
    return byte == '\n' || byte == '\r' || byte == END_OF_FILE;
}

static bool ends_word(int byte) {
    return is_blank(byte) || ends_line(byte);
}

static int lower_case(int letter) {
    return letter | ('a' - 'A');
}

static bool is_letter(int byte) {
    return (unsigned)(lower_case(byte) - 'a') < 26;
}

HOT_INLINE int skip_blanks(Source *source) {
    while (is_blank(source_peek(source))) source->at++;
    return source_peek(source);
}

HOT_INLINE void skip_rest_of_line(Source *source) {
    while (!ends_line(source_peek(source))) source->at += most(strcspn(source->at, "\r\n"), 1);
    if (source_peek(source) == '\r') source->at++;
    if (source_peek(source) == '\n') source->at++;
}

Status line_next(Line *line) {
    Source *source = &line->source;
    int first;
    do {
        if (line->number > 0) skip_rest_of_line(source);
        line->operation = first = skip_blanks(source);
        if (first == END_OF_FILE) return STATUS_OK;
        line->number++;
    } while (ends_line(first));
    if (first == '%') return STATUS_OK;
    source->at++;
    if (first <= ' ' || first > '~' || !ends_word(source_peek(source)))
        return line_refuse(line, "this is not a GarCoSim trace, where a line is an operation of "
                                 "one character and its attributes, as in 'a T1 O1 S16 N2'");
    if (is_letter(first)) line->operation = lower_case(first);
    return STATUS_OK;
}

void line_read_attributes(Line *line) {
    Source *source = &line->source;
    line->given = line->unclear = 0;
    for (int letter; !ends_line(letter = skip_blanks(source)) && letter != '%';) {
        source->at++;
        if (is_letter(letter) || letter == '#') {
            unsigned attribute = attribute_of(letter);
            uint32_t bit = UINT32_C(1) << attribute;
            bool clear = source_number(source, &line->values[attribute]) &&
                         line->values[attribute] <= INT64_MAX && ends_word(source_peek(source)) &&
                         !(line->given & bit);
            line->given |= bit;
            if (clear) continue;
            line->unclear |= bit;
        }
        while (!ends_word(source_peek(source))) source->at++;
    }
}

Status line_refuse(Line *line, const char *format, ...) {
    char reason[MAX_MESSAGE];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    return source_refuse(&line->source, "line %" PRIu64 ": %s", line->number, reason);
}

Status line_locate_error(Line *line) {
    Error *error = line->source.error, cause = *error;
    Status status = line_refuse(line, "%s", cause.message);
    error->kind = cause.kind;
    error->object = cause.object;
    return status;
}

Status line_refuse_attribute(Line *line, char letter) {
    if (line->given >> attribute_of(letter) & 1)
        return line_refuse(
            line, "the attribute %c must come once, with an integer from 0 to 2^63 - 1", letter);
    return line_refuse(line, "'%c' lacks the attribute %c%s", line->operation, letter,
                       source_peek(&line->source) == END_OF_FILE ? "; is the file cut short?" : "");
}

Status line_need_at_most(Line *line, char letter, uint64_t limit, uint64_t *value) {
    TRY(line_need(line, letter, value));
    if (*value <= limit) return STATUS_OK;
    return line_refuse(line, "%c%" PRIu64 " is out of range: the limit is %" PRIu64, letter, *value,
                       limit);
}
