// The -oX of nmap and masscan.
#include "format.h"

#include <expat.h>
#include <string.h>

enum { TEXT_LIMIT = 64, DEPTH_LIMIT = 256, TAG_LINE_LIMIT = 1000 };

typedef struct {
    row_sink *sink;
    XML_Parser parser;
    int depth;
    bool in_host;
    XML_Index position;           // where the parser last stopped
    size_t held_lines, held_size; // given to it since
    char address[TEXT_LIMIT], port[TEXT_LIMIT], protocol[TEXT_LIMIT];
    GError *error;
} xml_reader;

static const char *attribute(const char **attributes, const char *name) {
    while (*attributes && !g_str_equal(*attributes, name)) {
        attributes += 2;
    }
    return *attributes ? attributes[1] : "";
}

// nmaprun > host > address, and nmaprun > host > ports > port > state.
static bool take_element(xml_reader *reader, const char *name, const char **attributes) {
    int depth = reader->depth++;
    if (depth == 0) {
        return g_str_equal(name, "nmaprun") ||
               ss_fail(&reader->error, "<%.40s> is not the XML of nmap or masscan", name);
    }
    if (depth == 1) {
        reader->in_host = g_str_equal(name, "host");
        *reader->address = '\0';
    } else if (depth == 2 && g_str_equal(name, "address") &&
               !g_str_equal(attribute(attributes, "addrtype"), "mac")) {
        g_strlcpy(reader->address, attribute(attributes, "addr"), TEXT_LIMIT);
    } else if (depth == 3) {
        g_strlcpy(reader->port, attribute(attributes, "portid"), TEXT_LIMIT);
        g_strlcpy(reader->protocol, attribute(attributes, "protocol"), TEXT_LIMIT);
    } else if (depth == 4 && reader->in_host && g_str_equal(name, "state") &&
               is_open_state(attribute(attributes, "state"))) {
        return sink_row(reader->sink, reader->address, reader->port,
                        *reader->protocol ? reader->protocol : NULL, &reader->error);
    }
    return depth < DEPTH_LIMIT || ss_fail(&reader->error, "the XML is nested too deeply");
}

static void start_element(void *context, const char *name, const char **attributes) {
    xml_reader *reader = context;
    if (!reader->error && !take_element(reader, name, attributes)) {
        XML_StopParser(reader->parser, XML_FALSE);
    }
}

static void end_element(void *reader, const char *name G_GNUC_UNUSED) {
    ((xml_reader *)reader)->depth--;
}

// Entities can be declared only in an internal subset, since expat fetches no external one.
static void start_doctype(void *context, const char *name G_GNUC_UNUSED,
                          const char *system_id G_GNUC_UNUSED, const char *public_id G_GNUC_UNUSED,
                          int has_internal_subset) {
    xml_reader *reader = context;
    if (has_internal_subset) {
        ss_fail(&reader->error, "the DOCTYPE has declarations, which no scanner writes");
        XML_StopParser(reader->parser, XML_FALSE);
    }
}

static bool feed(xml_reader *reader, const char *text, size_t size, GError **error) {
    if (XML_Parse(reader->parser, text, (int)size, XML_FALSE) == XML_STATUS_OK) {
        return true;
    }
    if (reader->error) {
        g_propagate_error(error, g_steal_pointer(&reader->error));
        return false;
    }
    return ss_fail(error, "not valid XML (%s)", XML_ErrorString(XML_GetErrorCode(reader->parser)));
}

static bool begins(const char *line) {
    line += strspn(line, " \t");
    return line[0] == '<' && (g_ascii_isalpha(line[1]) || line[1] == '?' || line[1] == '!');
}

// expat keeps an unfinished tag or comment, and may read it again with each further line.
static bool check_progress(xml_reader *reader, size_t length, GError **error) {
    XML_Index position = XML_GetCurrentByteIndex(reader->parser);
    bool is_stuck = position <= reader->position; // -1 just after its buffer has moved
    reader->position = MAX(position, reader->position);
    reader->held_lines = is_stuck ? reader->held_lines + 1 : 0;
    reader->held_size = is_stuck ? reader->held_size + length : 0;
    return (reader->held_lines <= TAG_LINE_LIMIT && reader->held_size <= SS_LINE_LIMIT) ||
           ss_fail(error, "a tag or comment is longer than %d lines or %d MiB", TAG_LINE_LIMIT,
                   SS_LINE_LIMIT >> 20);
}

static bool read_line(void *reader, char *line, GError **error) {
    // A call costs expat as much as a short line, so the newline borrows the terminator's place.
    size_t length = strlen(g_strchug(line));
    line[length] = '\n';
    bool ok = feed(reader, line, length + 1, error);
    line[length] = '\0';
    return ok && check_progress(reader, length, error);
}

static bool finish(void *context, GError **error) {
    xml_reader *reader = context;
    bool whole = XML_Parse(reader->parser, "", 0, XML_TRUE) == XML_STATUS_OK;
    if (reader->error) {
        g_propagate_error(error, g_steal_pointer(&reader->error));
        return false;
    }
    return whole || ss_fail(error, "the XML ends early; was the scan interrupted?");
}

static void *open_reader(row_sink *sink) {
    xml_reader *reader = g_new0(xml_reader, 1);
    reader->sink = sink;
    // The parts that are read are ASCII, and in Latin-1 no byte of a banner is invalid.
    reader->parser = XML_ParserCreate("ISO-8859-1");
    XML_SetUserData(reader->parser, reader);
    XML_SetElementHandler(reader->parser, start_element, end_element);
    XML_SetStartDoctypeDeclHandler(reader->parser, start_doctype);
    return reader;
}

static void close_reader(void *reader) {
    XML_ParserFree(((xml_reader *)reader)->parser);
    g_free(reader);
}

const result_format XML_RESULTS = {begins, open_reader, read_line, finish, close_reader};
