package dev.stampede.benchmarks;

import java.util.Arrays;

/** What a row of the table measures. Less is better, except for a rate. */
enum Metric {
    NANOS("time", "ns"),
    MICROS("time", "µs"),
    ALLOCATED("allocated", "B"),
    RATE("calls a second", ""),
    LOADS("loads", ""),
    OVERHEAD("p99 overhead", "ms"),
    COMMANDS("Redis commands", ""),
    DELAY("measured delay", "ms"),
    FAILURES("calls failed or unanswered", ""),
    SLOWEST_EARLY("slowest call of the first 2 s", "ms"),
    SLOWEST_LATE("slowest call after 2 s", "ms"),
    WAITED("calls that waited", ""),
    RELEASE("from the load's end to the last return", "ms"),
    ESTIMATE("estimated memory", "MB"),
    HEAP("measured heap", "MB"),
    MISJUDGED("larger of the two over the smaller", ""),
    PLAIN_START("start-up without the annotations", "ms"),
    ADDED_START("start-up added", "ms"),
    HEAP_GROWTH("heap growth after the first minute", "MB"),
    THREAD_GROWTH("threads added after the first minute", "");

    final String title;
    final String unit;

    Metric(String title, String unit) {
        this.title = title;
        this.unit = unit;
    }

    /** Returns the median of the samples, with half their interquartile range as its spread. */
    Figure of(double... samples) {
        return new Figure(this, quantile(samples, 0.5), (quantile(samples, 0.75) - quantile(samples, 0.25)) / 2, false);
    }

    /** Returns how many times better {@code ours} is than {@code theirs}. */
    double advantage(double ours, double theirs) {
        return ours == theirs ? 1 : this == RATE ? ours / theirs : theirs / ours;
    }

    static double quantile(double[] samples, double share) {
        double[] sorted = Arrays.stream(samples).sorted().toArray();
        return sorted[(int) Math.round(share * (sorted.length - 1))];
    }
}
