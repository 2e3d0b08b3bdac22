package dev.stampede.core.monitoring;

/** How a call got its value. Each key of each call counts under exactly one of these. */
public enum CallOutcome {
    HIT_LOCAL("hit", "local"),
    HIT_REDIS("hit", "redis"),
    JOINED_LOCAL("joined", "local"),
    JOINED_REDIS("joined", "redis"),
    STALE_LOCAL("stale", "local"),
    STALE_REDIS("stale", "redis"),
    MISS("miss", "none"),
    BYPASS("bypass", "none");

    private final String result;
    private final String tier;

    CallOutcome(String result, String tier) {
        this.result = result;
        this.tier = tier;
    }

    /** Returns the value of the {@code result} tag. */
    public String result() {
        return result;
    }

    /** Returns the value of the {@code tier} tag. */
    public String tier() {
        return tier;
    }
}
