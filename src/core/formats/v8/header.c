/* A snapshot's header, which says what the numbers in its two arrays mean:
 *
 *   { "meta": { "node_fields": ["type", "name", "id", ...],
 *               "node_types": [["hidden", "array", ...], "string", "number", ...],
 *               "edge_fields": ..., "edge_types": ... },
 *     "node_count": 5, "edge_count": 6 }
 *
 * It is small and lies in memory, so a value is known by the address of its first byte, and can be
 * read in any order. NULL stands for a value that is missing. */
#include <inttypes.h>

#include "core/formats/json.h"
#include "core/formats/v8/v8.h"

#define REFUSE(decoder, ...)                                                                    \
    ((void)snprintf((decoder)->header->problem, sizeof(decoder)->header->problem, __VA_ARGS__), \
     STATUS_REFUSED)

const char *const node_type_names[NODE_TYPES] = {"hidden",
                                                 "array",
                                                 "string",
                                                 "object",
                                                 "code",
                                                 "closure",
                                                 "regexp",
                                                 "number",
                                                 "native",
                                                 "synthetic",
                                                 "concatenated string",
                                                 "sliced string",
                                                 "symbol",
                                                 "bigint",
                                                 "object shape",
                                                 "wasm object"};
const char *const edge_type_names[EDGE_TYPES] = {"context", "element",  "property", "internal",
                                                 "hidden",  "shortcut", "weak"};

/* What we look for in the header, for nodes or for edges. */
typedef struct Wanted {
    const char *fields_key, *types_key, *count_key;
    const char *fields[NODE_FIELDS];
    size_t field_count;
    const char *const *types;
    size_t type_count;
    uint8_t other_type; /* for one that we do not know */
    uint64_t limit;
} Wanted;

static const Wanted wanted_of_nodes = {
    .fields_key = "node_fields",
    .types_key = "node_types",
    .count_key = "node_count",
    .fields = {"type", "name", "id", "self_size", "edge_count"},
    .field_count = NODE_FIELDS,
    .types = node_type_names,
    .type_count = NODE_TYPES,
    .other_type = NODE_OBJECT,
    .limit = MAX_NODES,
};

static const Wanted wanted_of_edges = {
    .fields_key = "edge_fields",
    .types_key = "edge_types",
    .count_key = "edge_count",
    .fields = {"type", "name_or_index", "to_node"},
    .field_count = EDGE_FIELDS,
    .types = edge_type_names,
    .type_count = EDGE_TYPES,
    .other_type = EDGE_INTERNAL,
    .limit = MAX_EDGES,
};

typedef struct Decoder {
    Header *header;
    Source source;
    Buffer word;
} Decoder;

size_t position_among(const char *const *names, size_t count, Text name) {
    size_t position = 0;
    while (position < count && !text_equals(name, text_of(names[position]))) position++;
    return position;
}

/* ---- Finding values ---- */

/* Goes to a value, and past its first byte. False if it does not start with that byte. */
static bool enter(Decoder *decoder, const char *value, char first) {
    if (!value) return false;
    decoder->source.at = value;
    return json_take(&decoder->source, first);
}

static Status find_member(Decoder *decoder, const char *object, const char *key,
                          const char **value) {
    Source *source = &decoder->source;
    *value = NULL;
    if (!enter(decoder, object, '{') || json_take(source, '}')) return STATUS_OK;
    do {
        Text found;
        TRY(json_read_key(source, &decoder->word, &found));
        json_peek(source);
        if (text_equals(found, text_of(key))) *value = source->at;
        TRY(json_skip_value(source));
    } while (json_take(source, ','));
    return json_take(source, '}') ? STATUS_OK : STATUS_REFUSED;
}

/* Finds the first `*count` elements, and lowers that count if there are fewer. */
static Status find_elements(Decoder *decoder, const char *array, const char **elements,
                            size_t *count) {
    Source *source = &decoder->source;
    size_t room = *count;
    *count = 0;
    if (!enter(decoder, array, '[') || json_take(source, ']')) return STATUS_OK;
    do {
        json_peek(source);
        if (*count < room) elements[(*count)++] = source->at;
        TRY(json_skip_value(source));
    } while (json_take(source, ','));
    return json_take(source, ']') ? STATUS_OK : STATUS_REFUSED;
}

static Status read_name(Decoder *decoder, const char *value, Text *name) {
    *name = text_of("unnamed");
    decoder->source.at = value;
    return *value == '"' ? json_read_word(&decoder->source, &decoder->word, name) : STATUS_OK;
}

/* ---- The layout of one array ---- */

static Status decode_fields(Decoder *decoder, const char *meta, const Wanted *wanted,
                            Layout *layout) {
    const char *list, *fields[MAX_FIELDS + 1];
    size_t count = COUNT_OF(fields);
    TRY(find_member(decoder, meta, wanted->fields_key, &list));
    TRY(find_elements(decoder, list, fields, &count));
    if (count > MAX_FIELDS)
        return REFUSE(decoder, "the header has more than %d %s", MAX_FIELDS, wanted->fields_key);

    bool is_found[NODE_FIELDS] = {0};
    for (layout->fields = 0; layout->fields < count; layout->fields++) {
        Text name;
        TRY(read_name(decoder, fields[layout->fields], &name));
        size_t field = position_among(wanted->fields, wanted->field_count, name);
        if (field == wanted->field_count) continue;
        layout->places[field] = layout->fields;
        is_found[field] = true;
    }
    for (size_t field = 0; field < wanted->field_count; field++) {
        if (is_found[field]) continue;
        return REFUSE(decoder,
                      "the header lacks \"%s\" in meta.%s, so this is not a V8 heap snapshot",
                      wanted->fields[field], wanted->fields_key);
    }
    return STATUS_OK;
}

/* The entries go field by field, but V8 itself puts the list of the types' names first. */
static Status find_type_names(Decoder *decoder, const char *meta, const Wanted *wanted,
                              size_t place, const char **list) {
    const char *all, *entries[MAX_FIELDS];
    size_t count = COUNT_OF(entries);
    TRY(find_member(decoder, meta, wanted->types_key, &all));
    TRY(find_elements(decoder, all, entries, &count));
    if (place >= count || *entries[place] != '[') place = 0;
    *list = place < count && *entries[place] == '[' ? entries[place] : NULL;
    if (*list) return STATUS_OK;
    return REFUSE(decoder, "the header lacks the list of names in meta.%s", wanted->types_key);
}

static Status decode_types(Decoder *decoder, const char *meta, const Wanted *wanted,
                           Layout *layout) {
    const char *list, *types[MAX_TYPES];
    size_t count = COUNT_OF(types);
    TRY(find_type_names(decoder, meta, wanted, layout->places[FIELD_TYPE], &list));
    TRY(find_elements(decoder, list, types, &count));
    memset(layout->types, wanted->other_type, sizeof layout->types);
    for (size_t type = 0; type < count; type++) {
        Text name;
        TRY(read_name(decoder, types[type], &name));
        if (!strings_extend(&layout->type_names, name) || !strings_end_one(&layout->type_names))
            return STATUS_NO_MEMORY;
        size_t known = position_among(wanted->types, wanted->type_count, name);
        if (known < wanted->type_count) layout->types[type] = (uint8_t)known;
    }
    return STATUS_OK;
}

static Status decode_count(Decoder *decoder, const char *object, const Wanted *wanted,
                           Layout *layout) {
    Source *source = &decoder->source;
    const char *value;
    layout->count = NO_LIMIT;
    TRY(find_member(decoder, object, wanted->count_key, &value));
    if (!value) return STATUS_OK;
    source->at = value;
    if (!source_number(source, &layout->count) ||
        !(json_take(source, ',') || json_take(source, '}')))
        return REFUSE(decoder, "the header has a %s that is no integer from 0 to 2^64 - 1",
                      wanted->count_key);
    if (layout->count <= wanted->limit) return STATUS_OK;
    return REFUSE(decoder, "the header's %s is %" PRIu64 ", and a heap holds at most %" PRIu64,
                  wanted->count_key, layout->count, wanted->limit);
}

static Status decode_layout(Decoder *decoder, const Wanted *wanted, Layout *layout) {
    const char *object = decoder->source.window.data, *meta;
    if (*object != '{') return STATUS_REFUSED;
    TRY(find_member(decoder, object, "meta", &meta));
    TRY(decode_fields(decoder, meta, wanted, layout));
    TRY(decode_types(decoder, meta, wanted, layout));
    return decode_count(decoder, object, wanted, layout);
}

Status header_decode(Header *header, Buffer *text, size_t length) {
    Error syntax; /* its details would not help anyone */
    Decoder decoder = {.header = header, .source.error = &syntax};
    source_read_copy(&decoder.source, text, length, 0);
    Status status = decode_layout(&decoder, &wanted_of_nodes, &header->nodes);
    if (status == STATUS_OK) status = decode_layout(&decoder, &wanted_of_edges, &header->edges);
    if (status == STATUS_REFUSED && !*header->problem)
        status = REFUSE(&decoder, "the header is not a valid JSON object");
    source_free(&decoder.source);
    buffer_free(&decoder.word);
    return status;
}

void header_free(Header *header) {
    strings_free(&header->nodes.type_names);
    strings_free(&header->edges.type_names);
}
