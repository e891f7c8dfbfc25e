#include "filters/notation.h"

#include <math.h>
#include <string.h>

#include <libavutil/avstring.h>
#include <libavutil/macros.h>

#include "core/error.h"
#include "core/number.h"

#define CELL_ENDS " \n,;\""
#define OPENERS "[{("
#define CLOSERS "]})"

static char *blank(char *text, size_t length)
{
    memset(text, ' ', length);
    return text + length;
}

/* Such as #DIV/0!, #NAME? or #N/A, which stand where a number should. */
static bool is_spreadsheet_error(const char *text)
{
    size_t length = *text == '#' ? strspn(text + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ/0") : 0;
    bool marked = length > 1 && text[1 + length] && strchr("!?;", text[1 + length]);
    return marked || av_strstart(text, "#N/A", nullptr);
}

static void blank_comments_and_spaces(char *text)
{
    static const char *const spaces[] = { "\t", "\uFEFF", "\u00A0", "\u2009", "\u202F", "\x1a" };
    for (char *c = text; *c; c++) {
        if (*c == '\r')
            *c = c[1] == '\n' ? ' ' : '\n';
        for (size_t i = 0; i < FF_ARRAY_ELEMS(spaces); i++)
            if (av_strstart(c, spaces[i], nullptr))
                blank(c, strlen(spaces[i]));
    }
    for (char *c = text; *c; c++) {
        /* After a digit, % is a percentage, which must be refused rather than cut off. */
        bool percentage = c > text && av_isdigit(c[-1]);
        if ((*c == '#' && !is_spreadsheet_error(c)) || (*c == '%' && !percentage) ||
            av_strstart(c, "//", nullptr) || av_strstart(c, "```", nullptr))
            blank(c, strcspn(c, "\n"));
    }
}

static bool is_number(const char *text, const char *ends)
{
    double number;
    const char *end = number_read(text, &number);
    return end && strchr(ends, *end);
}

/* Where the brackets of an array open on this line, as opposed to those of "Sharpen (3x3)". */
static char *find_array(char *line)
{
    char *end = line + strcspn(line, "\n");
    for (char *c = line; (c += strcspn(c, "[{\n")) < end; c++) {
        char *inside = c + strspn(c, "[{ \n");
        if (is_number(inside, " \n,;]}") || !av_strncasecmp(inside, "nan", 3))
            return c;
        c = inside - 1;
        if (c >= end)
            break;
    }
    char *first = line + strspn(line, " ");
    return *first == '(' && is_number(first + strspn(first, "( \n"), " ,") ? first : nullptr;
}

/* A row with one mistyped number is not a title: dropping it would change the kernel silently. */
static bool is_title(const char *line)
{
    int words = 0, numbers = 0;
    for (const char *c = line; *(c += strspn(c, " ,;\"")) && *c != '\n';) {
        double number;
        const char *letters = c + strspn(c, "+-"), *rest = number_read(c, &number);
        size_t length = strcspn(letters, CELL_ENDS);
        bool not_finite =
            is_spreadsheet_error(c) || (length == 3 && (!av_strncasecmp(letters, "nan", 3) ||
                                                        !av_strncasecmp(letters, "inf", 3)));
        bool size = rest && (av_tolower(*rest) == 'x' || av_strstart(rest, "\u00D7", nullptr));
        *((rest && !size) || (!rest && av_isdigit(*letters)) || not_finite ? &numbers : &words) +=
            1;
        c = letters + length;
    }
    return words >= numbers;
}

/* Blanks code such as "k = np.array(" or ", dtype=float32) / 16;" and keeps any factor in it. */
static bool read_surroundings(char *text, char *end, bool before, double *factor)
{
    for (char *c = text; c < end;) {
        double number;
        char operation = *c;
        bool scales = operation == '*' || operation == '/';
        const char *operand = !before && scales ? c + 1 + strspn(c + 1, " (") : c;
        const char *after = number_read(operand, &number);
        if (after && before) {
            if (after[strspn(after, " ).")] != '*')
                return false;
            *factor *= number;
        } else if (after) {
            if (!scales)
                return false;
            *factor *= operation == '*' ? number : 1 / number;
        } else if (*c == '-' || *c == '\'' || av_strstart(c, ".T", nullptr)) {
            return false; /* a negation or a transposition */
        }
        size_t length = after ? (size_t)(after - c) : 1;
        if (!after && (*c == '[' || av_toupper(*c) != av_tolower(*c)))
            length += strspn(c + 1, "abcdefghijklmnopqrstuvwxyz_0123456789]");
        for (; length-- && c < end; c++)
            *c = *c == '\n' ? '\n' : ' ';
    }
    return true;
}

/* In nested brackets a row ends at its own bracket, since NumPy wraps long rows. */
static int simplify_array(struct notation *notation, char *line, char *open, const char **fault,
                          struct halo_error *error)
{
    static const char unknown[] = "cannot tell what the text %s the brackets does; remove it";
    *fault = open;
    if (!read_surroundings(line, open, true, &notation->factor))
        return FAILURE(error, HALO_INVALID, unknown, "before");

    int depth = 0;
    char *c = open;
    for (; *c && (depth || strchr(OPENERS " \n,;", *c)); c++) {
        if (strchr(OPENERS, *c)) {
            notation->rows_span_lines |= ++depth > 1;
            *c = ';';
        } else if (strchr(CLOSERS, *c)) {
            depth--;
            *c = ';';
            *fault = c;
        } else if (av_strstart(c, "...", nullptr) && c[3 + strspn(c + 3, " ")] == '\n' &&
                   !notation->rows_span_lines) {
            blank(c, strcspn(c, "\n") + 1); /* MATLAB continues the row */
        }
    }
    if (depth)
        return FAILURE(error, HALO_INVALID, "a bracket is never closed");
    if (!read_surroundings(c, c + strlen(c), false, &notation->factor))
        return FAILURE(error, HALO_INVALID, unknown, "after");
    if (!(fabs(notation->factor) <= 1e12))
        return FAILURE(error, HALO_INVALID, "the factor beside the brackets is too large");
    return HALO_OK;
}

/* What separates the cells of a table that has no brackets. */
struct evidence {
    int lines;             /* that hold a cell */
    bool semicolon, space; /* between two cells of a line, with no comma */
    bool comma;            /* between two cells, where it cannot be a decimal comma */
    bool point;
    const char *digit_comma; /* the first comma between two digits */
    bool quoted_comma;
    bool only_thousands; /* every such comma looks like the one in 1,000 */
    bool only_fractions; /* every cell looks like 0,25 */
};

static void weigh_cell(struct evidence *seen, const char *cell, size_t length)
{
    const char *comma = memchr(cell, ',', length), *end = cell + length;
    seen->point |= memchr(cell, '.', length) != nullptr;
    if (!comma || comma == cell || !av_isdigit(comma[-1]) || !av_isdigit(comma[1]) ||
        memchr(comma + 1, ',', end - comma - 1)) {
        seen->comma |= comma != nullptr;
        seen->only_fractions = false;
        return;
    }
    bool below_one = comma[-1] == '0' && (comma - 1 == cell || !av_isdigit(comma[-2]));
    seen->digit_comma = seen->digit_comma ? seen->digit_comma : comma;
    seen->quoted_comma |= *end == '"';
    seen->only_thousands &= !below_one && end - comma == 4;
    seen->only_fractions &= below_one;
}

static struct evidence weigh_table(const char *text)
{
    struct evidence seen = { .only_thousands = true, .only_fractions = true };
    bool line_begun = false;
    for (const char *c = text; *c;) {
        size_t gap = strspn(c, " \n;\"");
        line_begun &= !memchr(c, '\n', gap);
        size_t length = strcspn(c + gap, " \n;\"");
        bool has_number = strspn(c + gap, ",") < length;
        if (has_number && line_begun && c[-1] != ',' && c[gap] != ',')
            *(memchr(c, ';', gap) ? &seen.semicolon : &seen.space) = true;
        if (has_number)
            weigh_cell(&seen, c + gap, length);
        seen.lines += has_number && !line_begun;
        line_begun |= has_number;
        c += gap + length;
    }
    return seen;
}

static int simplify_table(char *text, const char **fault, struct halo_error *error)
{
    struct evidence seen = weigh_table(text);
    bool semicolon_cells = seen.semicolon && !seen.space && !seen.comma;
    bool decimal_commas =
        seen.digit_comma && (seen.quoted_comma || (!seen.comma && (semicolon_cells || seen.space)));

    *fault = text + strspn(text, " \n");
    if (semicolon_cells && seen.lines == 1)
        return FAILURE(error, HALO_INVALID,
                       "the semicolons could separate rows or columns; put spaces between "
                       "columns, and each row on its own line");
    if (decimal_commas ? seen.point || seen.only_thousands
                       : seen.digit_comma && seen.only_fractions) {
        *fault = seen.digit_comma;
        return FAILURE(error, HALO_INVALID,
                       "cannot tell whether a comma is a decimal mark or a separator; use decimal "
                       "points, with spaces between numbers");
    }

    bool quoted = false;
    for (char *c = text; *c; c++) {
        quoted ^= *c == '"';
        if (*c == '"')
            *c = ' ';
        else if (*c == ',' && decimal_commas && (quoted || !seen.quoted_comma || seen.semicolon))
            *c = '.';
        else if (*c == ';' && semicolon_cells)
            *c = ',';
    }
    return HALO_OK;
}

int notation_simplify(struct notation *notation, char *text, bool document, const char **fault,
                      struct halo_error *error)
{
    *notation = (struct notation){ .factor = 1 };
    blank_comments_and_spaces(text);
    for (char *line = text; *(line += strspn(line, " \n"));) {
        char *array = find_array(line);
        if (array)
            return simplify_array(notation, line, array, fault, error);
        if (!document || !is_title(line))
            break;
        line = blank(line, strcspn(line, "\n"));
    }
    return document ? simplify_table(text, fault, error) : HALO_OK;
}
