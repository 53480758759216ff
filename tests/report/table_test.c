#include "support.h"
#include "table.h"

#include <csv.h>
#include <math.h>

typedef void table_format(const ss_table *table, GString *out);

static void print_table(const ss_table *table, GString *out) {
    g_autofree char *text = NULL;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    ss_table_print(table, stream);
    assert_int_equal(fclose(stream), 0);
    g_string_append(out, text);
}

static char *render(table_format *format, const ss_table *table) {
    GString *out = g_string_new(NULL);
    format(table, out);
    return g_string_free(out, false);
}

static void assert_renders(table_format *format, const ss_table *table, const char *expected) {
    g_autofree char *text = render(format, table);
    assert_string_equal(text, expected);
}

static void assert_holds(table_format *format, const char *cell, const char *expected) {
    g_autoptr(ss_table) table = ss_table_new("t", "", (const char *[]){"as", NULL});
    ss_table_text(table, "%s", cell);
    g_autofree char *text = render(format, table);
    if (!strstr(text, expected)) {
        fail_msg("%s lacks %s", text, expected);
    }
}

TEST(one_table_in_each_format) {
    g_autoptr(ss_table) table = ss_table_new("t", "Gain", (const char *[]){"as", "n", "tpr", NULL});
    ss_table_text(table, "Tromsø, AS");
    ss_table_number(table, -12.345, 1);
    ss_table_share(table, 0.999);
    ss_table_text(table, "中国");
    ss_table_number(table, NAN, 1); // and the last cell is left out
    assert_renders(ss_table_csv, table, "as,n,tpr\n\"Tromsø, AS\",-12.3,0.999\n中国,,\n");
    assert_renders(ss_table_markdown, table,
                   "| as | n | tpr |\n| --- | ---: | ---: |\n| Tromsø, AS | -12.3 | 99.9% |\n"
                   "| 中国 |  |  |\n\n: Gain\n");
    assert_renders(ss_table_latex, table,
                   "\\begin{table}[htbp]\n\\centering\n\\caption{Gain}\n\\begin{tabular}{lrr}\n"
                   "\\hline\nas & n & tpr \\\\\n\\hline\nTroms\\o{}, AS & -12.3 & 99.9\\% \\\\\n"
                   "?? &  &  \\\\\n\\hline\n\\end{tabular}\n\\end{table}\n");
    assert_renders(print_table, table,
                   "Gain\nas              n    tpr\nTromsø, AS  -12.3  99.9%\n中国\n");
}

TEST(rounding_does_not_mislead) {
    g_autoptr(ss_table) table = ss_table_new("t", "", (const char *[]){"x", NULL});
    const double shares[] = {0, 1, 0.9996, 0.00002};
    for (size_t i = 0; i < G_N_ELEMENTS(shares); i++) {
        ss_table_share(table, shares[i]);
    }
    ss_table_number(table, -0.001, 1);
    assert_renders(print_table, table, "     x\n  0.0%\n100.0%\n99.96%\n0.002%\n   0.0\n");
}

TEST(outside_text_stays_text) {
    assert_holds(ss_table_csv, "=1+1", "\n'=1+1\n");
    assert_holds(ss_table_csv, " @A1", "\n' @A1\n");
    assert_holds(ss_table_csv, "-2+3", "\n'-2+3\n");
    assert_holds(ss_table_markdown, "<script>|[a](b)", "| &lt;script&gt;\\|\\[a\\](b) |");
    assert_holds(ss_table_latex, "[a]\\end{x}", "\n{[}a]\\textbackslash{}end\\{x\\} \\\\");
    assert_holds(ss_table_latex, "é_％", "\n\\'{e}\\_");
    assert_holds(print_table, "\033[2J\xff\n", "\n?[2J\uFFFD?\n");
}

static void keep_field(void *field, size_t size, void *fields) {
    g_ptr_array_add(fields, g_strndup(field, size));
}

TEST(any_text_comes_back_from_csv_and_is_no_formula) {
    static const char alphabet[] = "a1 ,;\"=+-@\t\r\n";
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(ss_table) table = ss_table_new("t", "", (const char *[]){"a", "b", NULL});
    for (int i = 0; i < 2000; i++) {
        char text[6] = {0};
        for (int at = g_rand_int_range(random, 0, sizeof text); at-- > 0;) {
            text[at] = alphabet[g_rand_int_range(random, 0, sizeof alphabet - 1)];
        }
        ss_table_text(table, "%s", text);
    }
    g_autofree char *csv = render(ss_table_csv, table);
    g_autoptr(GPtrArray) fields = g_ptr_array_new_with_free_func(g_free);
    struct csv_parser parser;
    csv_init(&parser, CSV_STRICT);
    assert_int_equal(csv_parse(&parser, csv, strlen(csv), keep_field, NULL, fields), strlen(csv));
    csv_free(&parser);
    assert_int_equal(fields->len, table->cells->len);
    for (guint i = 0; i < fields->len; i++) {
        const char *field = fields->pdata[i];
        assert_false(g_regex_match_simple("^\\s*[=+@-]", field, 0, 0));
        assert_string_equal(field + (*field == '\''), ss_table_cell(table, i / 2, i % 2)->shown);
    }
}

RUN_TESTS(T(one_table_in_each_format), T(rounding_does_not_mislead), T(outside_text_stays_text),
          T(any_text_comes_back_from_csv_and_is_no_formula))
