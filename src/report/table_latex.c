// Tables as LaTeX that is pure ASCII and needs no package.
#include "table.h"

// TeX cannot measure a box of more than about five metres, nor break a float across pages.
enum { CELL_CHARACTERS = 200, CAPTION_CHARACTERS = 1500, ROWS_PER_PAGE = 40 };

typedef struct {
    gunichar character;
    const char *command;
} spelling;

// A bracket or star that starts a row would be taken as an argument of the \\ before it.
static const spelling symbols[] = {{'\\', "\\textbackslash{}"},
                                   {'{', "\\{"},
                                   {'}', "\\}"},
                                   {'$', "\\$"},
                                   {'&', "\\&"},
                                   {'#', "\\#"},
                                   {'%', "\\%"},
                                   {'_', "\\_"},
                                   {'^', "\\^{}"},
                                   {'~', "\\~{}"},
                                   {'<', "\\textless{}"},
                                   {'>', "\\textgreater{}"},
                                   {'|', "\\textbar{}"},
                                   {'[', "{[}"},
                                   {'*', "{*}"},
                                   {'`', "\\`{}"},
                                   {'"', "\\texttt{\\char34}"},
                                   {U'±', "$\\pm$"},
                                   {U'×', "$\\times$"},
                                   {U'≤', "$\\leq$"},
                                   {U'≥', "$\\geq$"},
                                   {U'→', "$\\to$"},
                                   {U'–', "\\textendash{}"},
                                   {U'ø', "\\o{}"},
                                   {U'Ø', "\\O{}"},
                                   {U'æ', "\\ae{}"},
                                   {U'Æ', "\\AE{}"},
                                   {U'ß', "\\ss{}"},
                                   {0, NULL}};

static const spelling accents[] = {{0x300, "\\`"}, {0x301, "\\'"},  {0x302, "\\^"},
                                   {0x303, "\\~"}, {0x308, "\\\""}, {0x30a, "\\r"},
                                   {0x30c, "\\v"}, {0x327, "\\c"},  {0, NULL}};

static const char *command_for(const spelling *spellings, gunichar character) {
    while (spellings->command && spellings->character != character) {
        spellings++;
    }
    return spellings->command;
}

static void append_text(GString *out, const char *text, int most_characters);

static void append_character(GString *out, gunichar character) {
    gunichar letter;
    gunichar accent;
    if (command_for(symbols, character)) {
        g_string_append(out, command_for(symbols, character));
    } else if (character < 0x80) {
        g_string_append_c(out, (char)character);
    } else if (g_unichar_decompose(character, &letter, &accent) && letter < 0x80 &&
               g_unichar_isalpha(letter) && command_for(accents, accent)) {
        g_string_append_printf(out, "%s{%c}", command_for(accents, accent), (char)letter);
    } else {
        char encoded[8] = {0};
        g_unichar_to_utf8(character, encoded);
        g_autofree char *nearest = g_str_to_ascii(encoded, "C");
        append_text(out, nearest, CELL_CHARACTERS);
    }
}

static void append_text(GString *out, const char *text, int most_characters) {
    for (; *text && most_characters-- > 0; text = g_utf8_next_char(text)) {
        append_character(out, g_utf8_get_char(text));
        if (g_str_has_prefix(text, "--")) {
            g_string_append(out, "{}"); // or the two would join into a dash
        }
    }
    g_string_append(out, *text ? "\\dots{}" : "");
}

static void append_row(GString *out, const ss_table *table, size_t row) {
    for (size_t column = 0; column < table->columns; column++) {
        append_text(out, ss_table_cell(table, row, column)->shown, CELL_CHARACTERS);
        g_string_append(out, column + 1 < table->columns ? " & " : " \\\\\n");
    }
}

void ss_table_latex(const ss_table *table, GString *out) {
    g_autoptr(GString) head = g_string_new("\\begin{tabular}{");
    for (size_t column = 0; column < table->columns; column++) {
        g_string_append_c(head, ss_table_has_numbers(table, column) ? 'r' : 'l');
    }
    g_string_append(head, "}\n\\hline\n");
    append_row(head, table, 0);
    g_string_append(head, "\\hline\n");
    const char *begin = "\\begin{table}[htbp]\n\\centering\n";
    const char *end = "\\hline\n\\end{tabular}\n\\end{table}\n";

    g_string_append_printf(out, "%s\\caption{", begin);
    append_text(out, table->caption, CAPTION_CHARACTERS);
    g_string_append_printf(out, "}\n%s", head->str);
    for (size_t row = 1; row < ss_table_rows(table); row++) {
        if (row > 1 && row % ROWS_PER_PAGE == 1) {
            g_string_append_printf(out, "%s\\clearpage\n%s%s", end, begin, head->str);
        }
        append_row(out, table, row);
    }
    g_string_append(out, end);
}
