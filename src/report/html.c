#include "html.h"

// A larger SVG makes the page slow, so its PNG stands in.
enum { LARGEST_EMBEDDED_SVG = 500000 };

static const char STYLE[] =
    "body{font:16px/1.5 system-ui,sans-serif;color:#222;background:#fff;max-width:64rem;"
    "margin:2rem auto;padding:0 1rem;overflow-wrap:break-word}\n"
    "h1{line-height:1.2}h2{margin-top:2.5rem;border-bottom:1px solid #ccc}\n"
    "figure{margin:2rem 0;break-inside:avoid}figcaption{font-weight:600;margin-bottom:.5rem}\n"
    "img{max-width:100%}a{color:#0063a0}\n"
    ".files{font-size:.8rem;font-weight:400;white-space:nowrap}.files a{margin-left:.4rem}\n"
    ".scroll{overflow-x:auto}\n"
    "table{border-collapse:collapse;font-size:.9rem;font-variant-numeric:tabular-nums;"
    "border-block:2px solid #222}\n"
    "th,td{padding:.2rem .6rem;text-align:left}th{border-bottom:1px solid #222;"
    "vertical-align:bottom}\n"
    "tr:nth-child(even){background:#f4f4f4}.number{text-align:right}"
    "td.number{white-space:nowrap}\n"
    "pre{white-space:pre-wrap;background:#f4f4f4;padding:.6rem}\n";

static void append_markup(GString *out, const char *format, ...) G_GNUC_PRINTF(2, 3);

static void append_markup(GString *out, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *markup = g_markup_vprintf_escaped(format, arguments);
    va_end(arguments);
    g_string_append(out, markup);
}

void ss_html_element(GString *out, const char *tag, const char *text) {
    g_autofree char *printable = ss_printable(text);
    append_markup(out, "<%s>%s</%s>\n", tag, printable, tag);
}

void ss_html_begin(GString *out, const char *title) {
    g_string_append(out, "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
                         "<meta name=\"viewport\" content=\"width=device-width\">\n"
                         "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src "
                         "'none'; img-src data:; style-src 'unsafe-inline'\">\n");
    ss_html_element(out, "title", title);
    g_string_append_printf(out, "<style>\n%s</style>\n</head>\n<body>\n", STYLE);
    ss_html_element(out, "h1", title);
}

void ss_html_end(GString *out) {
    g_string_append(out, "</body>\n</html>\n");
}

static void append_caption(GString *out, const char *tag, const char *caption, const char *stem,
                           const char *const *extensions) {
    append_markup(out, "<%s>%s <span class=\"files\">", tag, caption);
    for (; stem && *extensions; extensions++) {
        append_markup(out, "<a href=\"%s.%s\">%s.%s</a>", stem, *extensions, stem, *extensions);
        g_string_append(out, "<wbr>");
    }
    append_markup(out, "</span></%s>\n", tag);
}

static const char *const TABLE_EXTENSIONS[] = {"csv", "md", "tex", NULL};

void ss_html_table_links(GString *out, const ss_table *table, const char *stem) {
    append_caption(out, "p", table->caption, stem, TABLE_EXTENSIONS);
}

void ss_html_table(GString *out, const ss_table *table, const char *stem) {
    g_autofree bool *numeric = g_new(bool, table->columns);
    for (size_t column = 0; column < table->columns; column++) {
        numeric[column] = ss_table_has_numbers(table, column);
    }
    g_string_append(out, "<figure>\n");
    append_caption(out, "figcaption", table->caption, stem, TABLE_EXTENSIONS);
    g_string_append(out, "<div class=\"scroll\"><table>\n");
    for (size_t row = 0; row < ss_table_rows(table); row++) {
        const char *tag = row == 0 ? "th" : "td";
        g_string_append(out, "<tr>");
        for (size_t column = 0; column < table->columns; column++) {
            g_string_append_printf(out, "<%s%s>", tag, numeric[column] ? " class=\"number\"" : "");
            append_markup(out, "%s</%s>", ss_table_cell(table, row, column)->shown, tag);
        }
        g_string_append(out, "</tr>\n");
    }
    g_string_append(out, "</table></div>\n</figure>\n");
}

// Each picture is a document of its own: inline, cairo's SVGs would share their glyphs' ids.
void ss_html_figure(GString *out, const ss_plot *plot, const char *stem, const GString *svg,
                    const GString *png, int width) {
    const GString *picture = svg->len <= LARGEST_EMBEDDED_SVG ? svg : png;
    g_autofree char *encoded = g_base64_encode((const guchar *)picture->str, picture->len);
    g_string_append(out, "<figure>\n");
    append_caption(out, "figcaption", plot->caption, stem, (const char *[]){"svg", "png", NULL});
    append_markup(out, "<img alt=\"%s\" width=\"%d\" ", plot->caption, width * 9 / 8);
    g_string_append_printf(out, "src=\"data:image/%s;base64,%s\">\n</figure>\n",
                           picture == svg ? "svg+xml" : "png", encoded);
}
