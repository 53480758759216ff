#include "smartscan/scan/filter.h"

#include <string.h>

enum { DEPTH_LIMIT = 64 };
enum { LESS = 1, EQUAL = 2, GREATER = 4 };

// A comparison, or a list of filters of which any or all must pass.
struct ss_filter {
    GPtrArray *parts;
    bool needs_all;
    const ss_field *field;
    unsigned outcomes; // those of LESS, EQUAL and GREATER that pass
    uint64_t number;
    char *word;
};

typedef struct {
    const char *at;
    const ss_field *fields;
    unsigned depth;
    GError **error;
} parser;

void ss_filter_free(ss_filter *filter) {
    g_clear_pointer(&filter->parts, g_ptr_array_unref);
    g_free(filter->word);
    g_free(filter);
}

static ss_filter *new_list(bool needs_all) {
    ss_filter *list = g_new0(ss_filter, 1);
    list->parts = g_ptr_array_new_with_free_func((GDestroyNotify)ss_filter_free);
    list->needs_all = needs_all;
    return list;
}

static bool accept(parser *self, const char *token) {
    self->at += strspn(self->at, " \t\r\n");
    bool found = g_str_has_prefix(self->at, token);
    self->at += found ? strlen(token) : 0;
    return found;
}

static char *take_word(parser *self) {
    accept(self, "");
    const char *start = self->at;
    self->at += strspn(start, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "-_");
    return g_strndup(start, (size_t)(self->at - start));
}

static ss_filter *expected(parser *self, const char *what) {
    ss_fail(self->error, "expected %s at %s%.30s%s", what, *self->at ? "'" : "the end", self->at,
            *self->at ? "'" : "");
    return NULL;
}

static unsigned take_operator(parser *self) {
    static const struct {
        const char *token;
        unsigned outcomes;
    } OPERATORS[] = {{"!=", LESS | GREATER}, {"<=", LESS | EQUAL}, {">=", GREATER | EQUAL},
                     {"=", EQUAL},           {"<", LESS},          {">", GREATER}};
    for (size_t i = 0; i < G_N_ELEMENTS(OPERATORS); i++) {
        if (accept(self, OPERATORS[i].token)) {
            return OPERATORS[i].outcomes;
        }
    }
    return 0;
}

static ss_filter *parse_comparison(parser *self) {
    g_autoptr(ss_filter) test = g_new0(ss_filter, 1);
    g_autofree char *name = take_word(self);
    if (!*name) {
        return expected(self, "a field");
    }
    test->field = ss_field_named(self->fields, name, self->error);
    if (!test->field) {
        return NULL;
    }
    if (test->field->late || test->field->type == SS_BINARY) {
        ss_fail(self->error, "%s cannot be filtered on; name it with -f and filter the rows", name);
        return NULL;
    }
    bool is_text = test->field->type == SS_STRING;
    test->outcomes = take_operator(self);
    if (!test->outcomes ||
        (is_text && test->outcomes != EQUAL && test->outcomes != (LESS | GREATER))) {
        return expected(self, is_text ? "= or !=" : "a comparison");
    }
    const char *value = self->at;
    test->word = take_word(self);
    if (is_text ? !g_ascii_isalpha(*test->word)
                : !g_ascii_string_to_unsigned(test->word, 10, 0, UINT64_MAX, &test->number, NULL)) {
        self->at = value;
        return expected(self, is_text ? "a bare word" : "a whole number");
    }
    return g_steal_pointer(&test);
}

static ss_filter *parse_list(parser *self, bool needs_all);

static ss_filter *parse_operand(parser *self) {
    if (!accept(self, "(")) {
        return parse_comparison(self);
    }
    if (++self->depth > DEPTH_LIMIT) {
        return expected(self, "at most 64 levels of parentheses");
    }
    g_autoptr(ss_filter) inner = parse_list(self, false);
    self->depth--;
    return inner && !accept(self, ")") ? expected(self, ")") : g_steal_pointer(&inner);
}

// && binds tighter than ||.
static ss_filter *parse_list(parser *self, bool needs_all) {
    g_autoptr(ss_filter) list = new_list(needs_all);
    do {
        ss_filter *part = needs_all ? parse_operand(self) : parse_list(self, true);
        if (!part) {
            return NULL;
        }
        g_ptr_array_add(list->parts, part);
    } while (accept(self, needs_all ? "&&" : "||"));
    return g_steal_pointer(&list);
}

ss_filter *ss_filter_parse(const char *text, const ss_field *fields, GError **error) {
    parser self = {text, fields, .error = error};
    accept(&self, "");
    g_autoptr(ss_filter) filter = *self.at ? parse_list(&self, false) : new_list(true);
    if (filter && !*self.at) {
        return g_steal_pointer(&filter);
    }
    if (filter) {
        expected(&self, "&& or ||");
    }
    g_prefix_error(error, "--output-filter: ");
    return NULL;
}

bool ss_filter_passes(const ss_filter *filter, const ss_row *row) {
    if (filter->parts) {
        for (guint i = 0; i < filter->parts->len; i++) {
            if (ss_filter_passes(filter->parts->pdata[i], row) != filter->needs_all) {
                return !filter->needs_all;
            }
        }
        return filter->needs_all;
    }
    ss_value value;
    ss_field_read(filter->field, row, &value);
    if (filter->field->type == SS_STRING) {
        return filter->outcomes &
               (!value.null && g_str_equal(value.text, filter->word) ? EQUAL : LESS);
    }
    uint64_t number = value.null ? 0 : value.number;
    return filter->outcomes & (number < filter->number   ? LESS
                               : number > filter->number ? GREATER
                                                         : EQUAL);
}
