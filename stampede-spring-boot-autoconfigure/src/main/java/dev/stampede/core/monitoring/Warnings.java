package dev.stampede.core.monitoring;

import java.lang.System.Logger.Level;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/** Why a method does less than it declares. Each kind of reason is logged once, and kept for the operator. */
public final class Warnings {

    private static final System.Logger LOG = System.getLogger(Warnings.class.getName());
    private static final long QUIET = TimeUnit.MINUTES.toNanos(1);

    /** The kinds of reason. */
    public enum Kind {
        UNSHAREABLE,
        TOO_LARGE,
        TOO_MANY_DEPENDENCIES,
        STAYS_LOCAL,
        NO_KEY,
        FAILING_EXPRESSION,
        FAILING_TAGS,
        UNCACHEABLE,
        EVICTS_NAME,
        UNVERIFIABLE,
        NO_SCOPE,
        INHERITED_SCOPE,
        INHERITED_USER,
        NO_CONTEXT,
        NO_BACKGROUND,
        IN_OWN_TRANSACTION,
        DISABLED
    }

    private final String method;
    private final Map<Kind, String> reasons = new ConcurrentHashMap<>();
    private final AtomicLong quietUntil = new AtomicLong(System.nanoTime());

    /** Creates the warnings of the method with this label. */
    public Warnings(String method) {
        this.method = method;
    }

    /** Records a reason, which must hold no data, and logs it if it is the first of its kind. */
    public void warn(Kind kind, String reason) {
        if (note(kind, reason)) {
            LOG.log(Level.WARNING, () -> method + ": " + reason);
        }
    }

    /** Records a reason that is no fault, and returns whether it is the first of its kind. */
    public boolean note(Kind kind, String reason) {
        return !reasons.containsKey(kind) && reasons.putIfAbsent(kind, reason) == null;
    }

    /** Returns the first reason of each kind. */
    public List<String> reasons() {
        return List.copyOf(reasons.values());
    }

    /** Logs, once a minute at most, a failure that callers may never see. Its message could hold arguments. */
    public void refreshFailed(Throwable failure) {
        long now = System.nanoTime();
        long until = quietUntil.get();
        if (now - until >= 0 && quietUntil.compareAndSet(until, now + QUIET)) {
            LOG.log(
                    Level.WARNING,
                    () -> method + ": a refresh failed with "
                            + failure.getClass().getName()
                            + ". The old value is served for as long as its settings allow.");
        }
    }

    /** Returns whether a reason of this kind has been recorded. */
    public boolean has(Kind kind) {
        return reasons.containsKey(kind);
    }
}
