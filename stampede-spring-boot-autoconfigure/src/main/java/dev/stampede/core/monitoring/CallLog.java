package dev.stampede.core.monitoring;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** Logs one line for each call at {@code DEBUG}: how it got its value, and why. No line holds a key or a value. */
public final class CallLog {

    private static final System.Logger LOG = System.getLogger("dev.stampede.calls");

    private final String method;
    private final Map<String, Integer> keys = new LinkedHashMap<>();

    /** Starts the line of one call of a method. */
    public CallLog(String method) {
        this.method = method;
    }

    /** Returns whether calls are logged. If not, no line should be started. */
    public static boolean isEnabled() {
        return LOG.isLoggable(System.Logger.Level.DEBUG);
    }

    /** Adds keys of the call. The reason is null for those that did not run the method. */
    public CallLog add(int count, CallOutcome outcome, @Nullable MissReason reason) {
        if (count > 0) {
            keys.merge(
                    outcome.result() + " (" + (reason == null ? outcome.tier() : reason.tag()) + ")",
                    count,
                    Integer::sum);
        }
        return this;
    }

    /** Writes the line. A batch's line says how many keys ended in each way. */
    public void write() {
        boolean oneKey = keys.size() == 1 && keys.containsValue(1);
        StringJoiner line = new StringJoiner(", ", method + ": ", "").setEmptyValue(method + ": no keys");
        keys.forEach((how, count) -> line.add(oneKey ? how : count + " x " + how));
        LOG.log(System.Logger.Level.DEBUG, line::toString);
    }
}
