/* Chains and kernel files, as people write them. */
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <libavutil/bprint.h>
#include <libavutil/mem.h>

#include "filters/grid.h"
#include "tests/unit/support/testing.h"

static int read_document(struct grid *grid, const char *text, struct halo_error *error)
{
    char *copy = av_strdup(text);
    int status = grid_parse_document(grid, copy, error);
    av_free(copy);
    return status;
}

static void assert_reads_as(const char *text, int width, int height, const double *values)
{
    struct grid grid = {};
    struct halo_error error;
    if (read_document(&grid, text, &error) < 0)
        fail_msg("%s, in:\n%s", error.message, text);
    if (grid.width != width || grid.height != height)
        fail_msg("read %dx%d from:\n%s", grid.width, grid.height, text);
    for (int i = 0; i < width * height; i++)
        if (grid.values[i] != values[i])
            fail_msg("number %d is %g in:\n%s", i, grid.values[i], text);
    av_free(grid.values);
}

static void every_notation_gives_the_same_numbers([[maybe_unused]] void **state)
{
    static const char *const texts[] = {
        "0.25 -1 2\n3 0.5 -0.125\n",
        "0.25\t-1\t2\r\n3\t0.5\t-0.125",
        "0.25 -1 2\r3 0.5 -0.125\r",
        "0.25,-1,2\n3,0.5,-0.125\n",
        "0.25, -1, 2,\n3, 0.5, -0.125,\n",
        "\uFEFF0,25;-1;2\r\n3;0,5;-0,125\r\n;;\r\n",
        "sep=;\n0.25;-1;2\n3;0.5;-0.125\n",
        "0,25; -1; 2\n3; 0,5; -0,125\n",
        "0,25\t-1\t2\n3\t0,5\t-0,125\n",
        "\"0,25\",-1,2\n3,\"0,5\",\"-0,125\"\n",
        "\"0.25\",\"-1\",\"2\"\n\"3\",\"0.5\",\"-0.125\"\n",
        ",,,\n,0.25,-1,2\n,3,0.5,-0.125\n",
        "0.25 -1 2; 3 0.5 -0.125",
        "0.25 -1 2;\n3 0.5 -0.125;\n",
        "0.25,-1,2;3,0.5,-0.125",
        "1/4 \u22121 +2\n3. .5 \u20131/8\n",
        "2.5e-1 -1E0 2\u00A0\n3 5e\u22121 -1.25e-01\n",
        "Sharpen (3x2), by Zo\u00EB\n\n0.25 -1 2 # top\n\n3 0.5 -0.125 // bottom\n% end\n",
        "Gaussian 3 x 2,,\n0.25,-1,2\n3,0.5,-0.125\n",
        "```text\n0.25 -1 2\n3 0.5 -0.125\n```\n",
        "Kernel [3x2]\n0.25 -1 2\n3 0.5 -0.125\n",
        "[[ 0.25  -1.     2.   ]\n [ 3.     0.5   -0.125]]\n",
        "[[ 0.25  -1.\n   2.   ]\n [ 3.     0.5\n  -0.125]]\n",
        "array([[ 0.25 , -1.   ,  2.   ],\n       [ 3.   ,  0.5  , -0.125]], dtype=float32)",
        "k2 = np.array([\n    [2, -8, 16],\n    [24, 4, -1],\n]) / 8\n",
        "(1/8) * [2 -8 16; 24 4 -1];",
        "h = [0.25 -1 ...\n 2\n 3, 0.5, -0.125];",
        "[0.25, -1, 2]\n[3, 0.5, -0.125]\n",
        "((0.25, -1, 2),\n (3, 0.5, -0.125))",
        "{ {0.25, -1, 2}, {3, 0.5, -0.125} };",
    };
    for (size_t i = 0; i < FF_ARRAY_ELEMS(texts); i++)
        assert_reads_as(texts[i], 3, 2, (double[]){ 0.25, -1, 2, 3, 0.5, -0.125 });
    assert_reads_as("1,2\n3,4\n", 2, 2, (double[]){ 1, 2, 3, 4 });
    assert_reads_as("1\n2\n1\n", 1, 3, (double[]){ 1, 2, 1 });
}

static void faults_name_their_line([[maybe_unused]] void **state)
{
    static const char *const cases[][2] = {
        { "1 2 1\n\n2 4\n1 2 1\n", "line 3: row 2 has 2 numbers" },
        { "1 2 1\r\n2 4 2 0", "line 2: row 2 has 4" },
        { "title\n1 NaN 1\n1 1 1\n", "line 2: 'NaN'" },
        { "nan nan nan\n1 1 1\n", "line 1: 'nan'" },
        { "[[1, 2],\n [inf, 1]]", "line 2: 'inf'" },
        { "1 2 l\n2 4 2\n", "line 1: 'l'" },
        { "1 1\n1/0 1\n", "line 2: '1/0'" },
        { "1 1\n1e999 1\n", "line 2: '1e999'" },
        { "25% 50%\n1 1\n", "line 1: '25%'" },
        { "1,1\n1,#DIV/0!\n", "line 2: '#DIV/0!'" },
        { "#VALUE!,1\n1,1\n", "line 1: '#VALUE!'" },
        { "1,2,1\n2,,2\n", "line 2: a cell is empty" },
        { ",0,1\n0,5,6\n1,7,8\n", "line 2: a cell is empty" },
        { "# mean\n0,25\n0,5\n0,25\n", "line 2: cannot tell whether a comma" },
        { "1,000 2,000\n3,000 4,000\n", "line 1: cannot tell whether a comma" },
        { "0.5 1\n0,5 1\n", "line 2: cannot tell whether a comma" },
        { "\n1;2;1\n", "line 2: the semicolons could" },
        { "[[1, 2],\n [3, 4]", "line 2: a bracket is never closed" },
        { "[1 2; 3 4]'", "after the brackets" },
        { "-[1 2; 3 4]", "before the brackets" },
        { "[1 2; 3 4] + 1", "after the brackets" },
        { "# nothing\n", "no numbers" },
    };
    for (size_t i = 0; i < FF_ARRAY_ELEMS(cases); i++) {
        struct grid grid = {};
        struct halo_error error = { "it was accepted" };
        if (read_document(&grid, cases[i][0], &error) != HALO_INVALID ||
            !strstr(error.message, cases[i][1]))
            fail_msg("%s, for:\n%s", error.message, cases[i][0]);
        av_free(grid.values);
    }
}

static void random_grids_survive_random_notations([[maybe_unused]] void **state)
{
    static const struct {
        const char *start, *cell, *row, *end;
        char point;
    } styles[] = {
        { "", " ", "\n", "", '.' },
        { "Title\r\n", "\t", "\r\n", "\r\n", ',' },
        { "\uFEFF", ",", "\n\n", "\n", '.' },
        { "", ";", "\r\n", "\r\n;;", ',' },
        { "k = [[", ", ", "],\n [", "]]", '.' },
        { "[", " ", "; ", "];", '.' },
    };
    AVLFG random;
    av_lfg_init(&random, 1);
    for (int turn = 0; turn < 3000; turn++) {
        int width = random_between(&random, 2, 7), height = random_between(&random, 2, 7);
        size_t s = turn % FF_ARRAY_ELEMS(styles);
        double values[49];
        AVBPrint text;
        av_bprint_init(&text, 0, AV_BPRINT_SIZE_UNLIMITED);
        for (int i = 0; i < width * height; i++) {
            int quarters = random_between(&random, -40, 40);
            values[i] = quarters / 4.0;
            av_bprintf(&text, "%s%s%d",
                       !i          ? styles[s].start
                       : i % width ? styles[s].cell
                                   : styles[s].row,
                       quarters >= 0 ? ""
                       : turn % 5    ? "-"
                                     : "\u2212",
                       abs(quarters) / 4);
            if (quarters % 4)
                av_bprintf(&text, "%c%d", styles[s].point, abs(quarters) % 4 * 25);
        }
        av_bprintf(&text, "%s", styles[s].end);
        assert_reads_as(text.str, width, height, values);
        av_bprint_finalize(&text, nullptr);
    }
}

static void chains_as_typed_are_accepted([[maybe_unused]] void **state)
{
    static const char *const texts[] = {
        "",
        " gaussian = 2 , unsharp = amount = 1/2 ,",
        "gaussian:sigma=2",
        "temporal=causal",
        "temporal=5:causal=true",
        "kernel='1,2,1;2,4,2'",
        "kernel=[1 2; 3 4]",
        "separable=1;2;1",
        "fill=#ff0000:rect=10X10-2+-3; 4\u00D74+0+0;:invert",
        "box=polygon='0,0; 9,0; 0,9':feather=2",
    };
    for (size_t i = 0; i < FF_ARRAY_ELEMS(texts); i++) {
        struct halo_filters *filters;
        struct halo_error error;
        assert_ok(halo_filters_parse(&filters, texts[i], &error), &error);
        halo_filters_free(&filters);
    }
}

static void wrong_chains_name_the_cause([[maybe_unused]] void **state)
{
    static const char *const cases[][2] = {
        { "blur", "unknown filter 'blur'; the filters are identity, gaussian" },
        { "gaussian=257", "gaussian: sigma must be a number from 0 to 256, not '257'" },
        { "gaussian=nan", "not 'nan'" },
        { "gaussian=1,5", "a comma starts the next filter" },
        { "gaussian=1:2", "'2' has no name" },
        { "gaussian=radius=2", "no option 'radius'; its options are sigma, sigma_y, border" },
        { "box=2.5", "whole number from 1 to 1023" },
        { "box=border=reflect", "one of mirror, clamp, zero, wrap" },
        { "box=planes=rgb", "letters of yuva" },
        { "box=from=2:to=1", "to must be later than from" },
        { "box=rect=10x10", "WIDTHxHEIGHT+X+Y" },
        { "box=rect=", "WIDTHxHEIGHT+X+Y" },
        { "box=polygon=0 0;5 5", "three points or more" },
        { "box=invert", "need a rect" },
        { "kernel", "either taps or a file" },
        { "kernel=1 2;3", "row 2 has 1 numbers" },
        { "kernel=1;2;3:frames=2", "3 rows do not split evenly into 2 frames" },
        { "separable=1 2;3 4", "one list" },
        { "median=4", "must be odd" },
        { "temporal=5:weights=1 2", "2 weights do not fit 5 frames" },
        { "fill=random", "color must be" },
    };
    for (size_t i = 0; i < FF_ARRAY_ELEMS(cases); i++) {
        struct halo_filters *filters;
        struct halo_error error = { "it was accepted" };
        if (halo_filters_parse(&filters, cases[i][0], &error) != HALO_INVALID ||
            !strstr(error.message, cases[i][1]))
            fail_msg("%s, for %s", error.message, cases[i][0]);
        assert_null(filters);
    }
}

/* `make test` builds this locale, since few machines have it. */
static void a_decimal_comma_locale_changes_nothing(void **state)
{
    if (!setlocale(LC_NUMERIC, "de_DE.UTF-8"))
        skip();
    assert_string_equal(localeconv()->decimal_point, ",");
    every_notation_gives_the_same_numbers(state);
    wrong_chains_name_the_cause(state);
    setlocale(LC_NUMERIC, "C");
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_notation_gives_the_same_numbers),
        cmocka_unit_test(faults_name_their_line),
        cmocka_unit_test(random_grids_survive_random_notations),
        cmocka_unit_test(chains_as_typed_are_accepted),
        cmocka_unit_test(wrong_chains_name_the_cause),
        cmocka_unit_test(a_decimal_comma_locale_changes_nothing),
    };
    return cmocka_run_group_tests_name("parsers", tests, nullptr, nullptr) != 0;
}
