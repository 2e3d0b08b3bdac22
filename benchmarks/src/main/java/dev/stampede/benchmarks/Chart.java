package dev.stampede.benchmarks;

import java.util.List;

/** Draws each ratio to the best peer as a bar from 1x, on a logarithmic axis. */
final class Chart {

    private static final int WIDTH = 1000;
    private static final int LABELS = 450;
    private static final int PLOT = 460;
    private static final int TOP = 64;
    private static final int ROW = 20;
    private static final double LEAST = 0.1;
    private static final double MOST = 100;

    private static final String HEAD = """
            <svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %1$d %2$d" font-family="sans-serif" font-size="12">
            <rect width="%1$d" height="%2$d" fill="white"/>
            <text x="12" y="22" font-size="15" font-weight="bold">How many times better Stampede is than the best peer</text>
            <text x="12" y="42"><tspan fill="#0b62a4">Blue is ahead,</tspan> and \
            <tspan fill="#c4500a">orange is behind.</tspan></text>
            """;
    private static final String GRID_LINE = """
            <path d="M%1$d %2$d V%3$d" stroke="#ccc"/><text x="%1$d" y="%2$d" dy="-4" text-anchor="middle">%4$s</text>
            """;
    private static final String BAR = """
            <g transform="translate(0 %d)"><text x="%d" y="14" text-anchor="end">%s</text>\
            <path d="M%d 10 H%d" stroke="%s" stroke-width="12"/>\
            <text x="%d" y="14" text-anchor="end">%s</text></g>
            """;

    private Chart() {}

    static String svg(List<Row> rows) {
        int bottom = TOP + ROW * rows.size();
        StringBuilder svg = new StringBuilder(HEAD.formatted(WIDTH, bottom + 12));
        for (double ratio : List.of(LEAST, 1.0, 10.0, MOST)) {
            svg.append(GRID_LINE.formatted(x(ratio), TOP, bottom, Figure.ratio(ratio)));
        }
        for (int i = 0; i < rows.size(); i++) {
            svg.append(bar(rows.get(i), TOP + ROW * i));
        }
        return svg + "</svg>\n";
    }

    private static String bar(Row row, int y) {
        double advantage = row.advantage().orElseThrow();
        String label = row.measured().title() + ": " + row.metric().title;
        return BAR.formatted(
                y,
                LABELS - 10,
                label.replace("`", "").replace("&", "&amp;").replace("<", "&lt;"),
                x(1),
                x(advantage),
                advantage >= 1 ? "#0b62a4" : "#c4500a",
                WIDTH - 12,
                Figure.ratio(advantage));
    }

    private static int x(double ratio) {
        double shown = Math.max(LEAST, Math.min(MOST, ratio));
        return LABELS + (int) Math.round(PLOT * Math.log(shown / LEAST) / Math.log(MOST / LEAST));
    }
}
