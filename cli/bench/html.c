// The results as a page: two tables, and the warm-up curves as SVG with both axes logarithmic.
#include "cli/bench/report.h"
#include "runtime/memory/region.h"

#include <math.h>

// The plot's place in the picture, in pixels.
enum { LEFT = 64, TOP = 12, WIDTH = 680, HEIGHT = 300, MARGIN = 44, LABEL_GAP = 8 };

// Each point after the first few is the median of a stretch of calls, this fraction of those before it.
enum { STRETCH_DIVISOR = 8 };

static const char colors[WARM_CONTESTANTS][8] = {"#0072b2", "#009e73", "#d55e00", "#8a8a8a"};

static const char style[] =
    ":root { color-scheme: light dark }\n"
    "body { font: 16px/1.5 system-ui, sans-serif; max-width: 50em; margin: 2em auto; padding: 0 1em }\n"
    "code { overflow-wrap: anywhere }\n"
    "section { overflow-x: auto }\n"
    "table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums }\n"
    "th, td { padding: .3em .6em; text-align: right; white-space: nowrap; border-bottom: 1px solid #8884 }\n"
    "th:first-child, td[colspan] { text-align: left }\n"
    ".bar { height: .9em; min-width: 2px; background: #0072b2 }\n"
    "svg { width: 100%; font-size: 13px; fill: currentColor }\n"
    "line { stroke: #8884 }\n"
    "polyline { fill: none; stroke-width: 2.5; stroke-linejoin: round; stroke-linecap: round }\n";

typedef struct Scale {
    double shortest, longest; // powers of ten
} Scale;

static void write_text(FILE *output, const char *text) {
    for (; *text; text++) {
        if (*text == '<' || *text == '>' || *text == '&')
            fprintf(output, "&#%d;", *text);
        else
            fputc(*text, output);
    }
}

static Scale choose_scale(const Bench *bench) {
    Scale scale = {1000, 1e-6};
    for (const WarmResult *result = bench->warm; result < bench->warm + WARM_CONTESTANTS; result++) {
        for (size_t i = 0; i < result->count; i++) {
            while (result->seconds[i] < scale.shortest && scale.shortest > 1e-8)
                scale.shortest /= 10;
            while (result->seconds[i] > scale.longest)
                scale.longest *= 10;
        }
    }
    return scale;
}

static double x_of(double call) {
    return LEFT + WIDTH * log(call) / log(WARM_CALLS);
}

static double y_of(Scale scale, double seconds) {
    return TOP + HEIGHT * log(scale.longest / seconds) / log(scale.longest / scale.shortest);
}

static void write_axes(FILE *output, Scale scale) {
    for (size_t column = 0; column < REPORTED_CALLS; column++) {
        double x = x_of(reported_calls[column]);
        fprintf(output, "<line x1='%.1f' x2='%.1f' y1='%d' y2='%d'/>", x, x, TOP, TOP + HEIGHT);
        fprintf(output, "<text x='%.1f' y='%d' text-anchor='middle'>%d</text>\n", x,
                TOP + HEIGHT + MARGIN / 2, reported_calls[column]);
    }
    fprintf(output, "<text x='%d' y='%d' text-anchor='middle'>call</text>\n", LEFT + WIDTH / 2,
            TOP + HEIGHT + MARGIN - 2);
    double seconds = scale.shortest * 1.0001; // clear of rounding errors at the change of unit
    while (seconds < scale.longest * 2) {
        double y = y_of(scale, seconds);
        fprintf(output, "<line x1='%d' x2='%d' y1='%.1f' y2='%.1f'/>", LEFT, LEFT + WIDTH, y, y);
        fprintf(output, "<text x='%d' y='%.1f' dy='.35em' text-anchor='end'>%s</text>\n", LEFT - LABEL_GAP, y,
                format_duration(seconds).text);
        seconds *= 10;
    }
}

static void write_curve(FILE *output, Scale scale, const WarmResult *result, const char *color) {
    WarmResult times = *result; // a copy to sort
    fprintf(output, "<polyline stroke='%s' points='", color);
    for (size_t first = 0, end = 0; first < result->count; first = end) {
        end = first + first / STRETCH_DIVISOR + 1;
        end = end < result->count ? end : result->count;
        double median = sort_for_median(times.seconds + first, end - first);
        fprintf(output, "%.1f,%.1f ", x_of((double)(first + 1 + end) / 2), y_of(scale, median));
    }
    fprintf(output, "'><title>%s</title></polyline>\n", result->name);
}

static void write_cold(FILE *output, const Bench *bench) {
    fprintf(output,
            "<h2>Cold start</h2>\n<p>The time of %s, %d of each.</p>\n<section><table>\n"
            "<tr><th><th>median<th>p90<th>memory<th>time<th style='width: 30%%'>\n",
            cold_subject(bench), bench->runs);
    for (const ColdResult *result = bench->cold; result < bench->cold + COLD_CONTESTANTS; result++) {
        fprintf(output, "<tr><th>%s", result->name);
        if (result->problem)
            fprintf(output, "<td colspan='5'>%s\n", result->problem);
        else
            fprintf(
                output,
                "<td>%s<td>%s<td>%.1f MB<td>%.1f&times;<td><div class='bar' style='width: %.1f%%'></div>\n",
                format_duration(result->median_seconds).text, format_duration(result->p90_seconds).text,
                (double)result->peak_bytes / MEGABYTE, cold_ratio(bench, result),
                100 * cold_fraction(bench, result));
    }
    fputs("</table></section>\n", output);
}

static void write_warm(FILE *output, const Bench *bench) {
    fprintf(output, "<h2>Warm latency</h2>\n<p>The time of %s in one aotc process, for up to %.0f s.</p>\n",
            warm_subject(bench), bench->budget_seconds);
    Scale scale = choose_scale(bench);
    if (scale.shortest < scale.longest) {
        fprintf(output, "<svg viewBox='0 0 %d %d' role='img' aria-label='The time of each call'>\n",
                LEFT + WIDTH + MARGIN / 2, TOP + HEIGHT + MARGIN);
        write_axes(output, scale);
        for (size_t i = WARM_CONTESTANTS; i-- > 0;)
            write_curve(output, scale, &bench->warm[i], colors[i]);
        fputs("</svg>\n", output);
    }
    fputs("<section><table>\n<tr><th>call", output);
    for (size_t column = 0; column < REPORTED_CALLS; column++)
        fprintf(output, "<th>%d", reported_calls[column]);
    for (size_t i = 0; i < WARM_CONTESTANTS; i++) {
        const WarmResult *result = &bench->warm[i];
        fprintf(output, "\n<tr><th><span style='color: %s'>&#9632;</span> %s", colors[i], result->name);
        if (result->problem)
            fprintf(output, " (%s)", result->problem);
        for (size_t column = 0; column < REPORTED_CALLS; column++)
            fprintf(output, "<td>%s", format_call(result, column).text);
    }
    fputs("\n</table></section>\n", output);
}

void report_html(FILE *output, const Bench *bench) {
    fputs("<!DOCTYPE html>\n<html lang='en'>\n<meta charset='utf-8'>\n"
          "<meta name='viewport' content='width=device-width, initial-scale=1'>\n<title>aotc bench: ",
          output);
    write_text(output, bench->line->image_path);
    fprintf(output, "</title>\n<style>\n%s</style>\n<h1>aotc bench</h1>\n<p><code>", style);
    write_text(output, bench->line->image_path);
    for (size_t i = 0; i < bench->line->arguments.count; i++) {
        fputc(' ', output);
        write_text(output, bench->line->arguments.items[i]);
    }
    fputs("</code></p>\n", output);
    write_cold(output, bench);
    write_warm(output, bench);
    fputs("</html>\n", output);
}
