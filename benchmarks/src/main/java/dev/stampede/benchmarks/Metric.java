package dev.stampede.benchmarks;

import java.util.Arrays;

/** What a row of the table measures. The rows of a case follow this order. */
enum Metric {
    NANOS("time", "ns"),
    MICROS("time", "µs"),
    ALLOCATED("allocated", "B"),
    FIRST_READ("first read from Redis", "µs"),
    MISS("miss, stored in Redis", "µs"),
    REDIS_MEMORY("Redis memory", "B"),
    READ_GROWTH("growth of the first read", "times"),
    MISS_GROWTH("growth of the miss", "times"),
    GROWTH("growth", "times"),
    KEY_EVICTION("one key", "µs"),
    TAG_EVICTION("the tag", "µs"),
    TAG_OVER_KEY("the tag over one key", "times"),
    LOAD_SHARE("database loads in 1,000 calls", ""),
    RATE("calls a second", ""),
    P99("p99 of a read", "ms"),
    OLD("old values in 100,000 reads", ""),
    OLD_ON_WRITER("those on the instance that wrote", ""),
    OLDEST("latest old value after its write", "ms"),
    LOADS("loads", ""),
    MEDIAN_OVERHEAD("p50 overhead", "ms"),
    OVERHEAD("p99 overhead", "ms"),
    COMMANDS("Redis commands", ""),
    COMMAND_RATE("Redis commands a second", ""),
    DELAY("measured delay", "ms"),
    FAILURES("calls failed or unanswered", ""),
    SLOWEST_EARLY("slowest call of the first 2 s", "ms"),
    SLOWEST_LATE("slowest call after 2 s", "ms"),
    WAITED("calls that waited", ""),
    RELEASE("from the load's end to the last return", "ms"),
    ENTRIES("entries", ""),
    ESTIMATE("estimated memory", "MB"),
    HEAP("measured heap", "MB"),
    MISJUDGED("larger of the two over the smaller", ""),
    FIRST_ANSWER("first answer", "ms"),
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

    boolean moreIsBetter() {
        return this == RATE || this == ENTRIES;
    }

    /** Returns how many times better {@code ours} is than {@code theirs}. */
    double advantage(double ours, double theirs) {
        return ours == theirs ? 1 : moreIsBetter() ? ours / theirs : theirs / ours;
    }

    static double quantile(double[] samples, double share) {
        double[] sorted = Arrays.stream(samples).sorted().toArray();
        return sorted[(int) Math.round(share * (sorted.length - 1))];
    }
}
