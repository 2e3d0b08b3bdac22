package dev.stampede.core;

import dev.stampede.core.store.Policy;
import dev.stampede.core.time.Scheduler;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;

/**
 * Picks the hits of one name that get a {@link Verification}. Under {@code strict} that is every hit, as the last step
 * of its call. Otherwise it is a share of them, on a worker and one at a time.
 */
final class Verifier {

    /** The rest after a verification, which keeps a hot name from spending its callers' time on waking a worker. */
    private static final long PAUSE = TimeUnit.MILLISECONDS.toNanos(10);

    private static final long QUIET_AFTER_FAILURE = TimeUnit.SECONDS.toNanos(5);

    private enum State {
        IDLE,
        /** A hit has been turned away from the fast path, so that its call can have it verified, if it gets that far. */
        DRAWN,
        BUSY
    }

    private final AtomicReference<State> state = new AtomicReference<>(State.IDLE);
    private volatile long quietUntil;

    Verifier(long now) {
        quietUntil = now;
    }

    /** Returns whether a plain hit has to take the way of a {@link ReadJob}, which alone has the method at hand. */
    boolean draws(Policy.Verification setting, long now) {
        return setting.strict()
                || (state.get() != State.BUSY
                        && ThreadLocalRandom.current().nextDouble() < setting.share()
                        && !standsBack(now)
                        && state.compareAndExchange(State.IDLE, State.DRAWN) != State.BUSY);
    }

    /** Notes that a load of the name has failed, so that its origin is spared for a while. */
    void standBack(long now) {
        quietUntil = now + QUIET_AFTER_FAILURE;
    }

    /** Returns whether a load of the name has failed lately. */
    boolean standsBack(long now) {
        return now - quietUntil < 0;
    }

    /** Takes the name's one place for a verification, if a hit has been drawn. */
    boolean tryStart(Policy.Verification setting, long now) {
        // The keys of a batch and the hits from Redis have not met the fast path, and so draw here.
        return (state.get() == State.DRAWN || draws(setting, now)) && state.compareAndSet(State.DRAWN, State.BUSY);
    }

    /** Gives the place back, after a rest. */
    void end(Policy.Verification setting, Scheduler scheduler) {
        scheduler.schedule((long) (PAUSE * (1 - setting.share())), () -> state.set(State.IDLE));
    }
}
