#include "smartscan/report/report.h"
#include "support.h"

static const char NAME[] = "\"><script>";

static bool write_report(const char *folder, const char *input, GError **error) {
    g_autoptr(GArray) sources = g_array_new(false, true, sizeof(ss_source));
    char *words[] = {"smartscan", "eval", (char *)NAME, NULL};
    g_autoptr(ss_report) report = ss_report_new(folder, NAME, words, 42, sources, error);
    if (!report) {
        return false;
    }
    *ss_sources_add(sources, NAME, input) = ss_digest_of("input", 5);
    ss_report_heading(report, NAME);
    ss_report_paragraph(report, "%s", NAME);
    const char *columns[] = {NAME, NULL};
    ss_table_text(ss_report_table(report, ss_table_new("../shown", NAME, columns)), "%s", NAME);
    ss_table_share(ss_report_data(report, ss_table_new("data", NAME, columns)), 0.125);
    ss_report_plot(report, ss_plot_new("plot", NAME, SS_LINES, (ss_axis){0}, (ss_axis){0}));
    return ss_report_write(report, error);
}

static char *content(const char *name) {
    char *text = NULL;
    assert_true(g_file_get_contents(scratch_path(name), &text, NULL, NULL));
    return text;
}

TEST(the_page_holds_its_figures_and_origin_and_no_outside_markup) {
    assert_true(write_report(scratch_path("."), NAME, NULL));
    g_autofree char *html = content("report.html");
    assert_null(strstr(html, "<script"));
    assert_null(strstr(html, "12.5%"));
    ss_digest digest = ss_digest_of("input", 5);
    const char *expected[] = {"<td>&quot;&gt;&lt;script&gt;</td>",
                              "href=\"data.csv\"",
                              "src=\"data:image/svg+xml;base64,",
                              "seed 42",
                              SMARTSCAN_VERSION,
                              "smartscan eval &apos;",
                              digest.hex};
    for (size_t i = 0; i < G_N_ELEMENTS(expected); i++) {
        assert_non_null(strstr(html, expected[i]));
    }
    const char *files[] = {".._shown.csv", "data.md", "data.tex", "plot.svg", "plot.png"};
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        g_autofree char *text = content(files[i]);
        assert_true(*text);
    }
}

TEST(an_input_is_kept_and_an_older_report_is_replaced) {
    const char *folder = scratch_path(".");
    const char *older = "a text that is longer than the table";
    GError *error = NULL;
    scratch_file("report.html", older);
    assert_false(write_report(folder, scratch_file("data.csv", older), &error));
    assert_error_has(&error, "data.csv is also an input");
    g_autofree char *input = content("data.csv");
    g_autofree char *page = content("report.html");
    assert_string_equal(input, older);
    assert_string_equal(page, older);

    assert_true(write_report(folder, "elsewhere", NULL));
    g_autofree char *table = content("data.csv");
    assert_string_equal(table, "\"\"\"><script>\"\n0.125\n");
}

TEST(a_bad_folder_fails_at_once) {
    GError *error = NULL;
    assert_null(ss_report_new(scratch_file("file", ""), "", NULL, 0, NULL, &error));
    assert_error_has(&error, "cannot write to the folder");
}

RUN_TESTS(T(the_page_holds_its_figures_and_origin_and_no_outside_markup),
          T(an_input_is_kept_and_an_older_report_is_replaced), T(a_bad_folder_fails_at_once))
