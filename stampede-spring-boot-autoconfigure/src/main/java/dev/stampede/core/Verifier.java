package dev.stampede.core;

import dev.stampede.core.execution.Job;
import dev.stampede.core.execution.Suspension;
import dev.stampede.core.store.Policy;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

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

    /** Returns whether a plain hit has to take the way of a {@link Call}, which alone has the method at hand. */
    boolean draws(Policy.Verification setting, long now) {
        return setting.strict()
                || (state.get() != State.BUSY
                        && ThreadLocalRandom.current().nextDouble() < setting.share()
                        && now - quietUntil >= 0
                        && state.compareAndExchange(State.IDLE, State.DRAWN) != State.BUSY);
    }

    /** Notes that a load of the name has failed, so that its origin is spared for a while. */
    void standBack(long now) {
        quietUntil = now + QUIET_AFTER_FAILURE;
    }

    /** Returns the job of a call whose hits may be verified. */
    Job after(Call call, Region region, Caller caller, List<@Nullable Object> keys) {
        return new Job() {
            private boolean served;
            private @Nullable Verification strict;

            @Override
            public @Nullable Suspension advance() {
                if (!served) {
                    Suspension waiting = call.advance();
                    if (waiting != null) {
                        return waiting;
                    }
                    served = true;
                    if (region.policy().verify().strict()) {
                        strict = new Verification(region, caller, keys, call.hits());
                    } else {
                        sample(region, caller, keys, call.hits());
                    }
                }
                return strict == null ? null : strict.advance();
            }

            @Override
            public long graceWithoutCaller() {
                return call.graceWithoutCaller();
            }

            @Override
            public void finish() {
                call.finish();
                if (strict != null) {
                    strict.finish();
                }
            }
        };
    }

    private void sample(Region region, Caller caller, List<@Nullable Object> keys, int[] hits) {
        Policy.Verification setting = region.policy().verify();
        // The keys of a batch and the hits from Redis have not met the fast path, and so draw here.
        if (hits.length == 0
                || !(state.get() == State.DRAWN || draws(setting, region.now()))
                || !state.compareAndSet(State.DRAWN, State.BUSY)) {
            return;
        }
        Runnable rest = () -> region.engine
                .scheduler()
                .schedule((long) (PAUSE * (1 - setting.share())), () -> state.set(State.IDLE));
        boolean started = false;
        try {
            boolean strained = region.counts.waiters() > 0 || region.now() - quietUntil < 0;
            Caller detached = !strained && caller.canDetach() ? caller.detach() : null;
            if (detached != null) {
                region.newAsyncDriver(new Verification(region, detached, keys, hits), detached, failure -> rest.run())
                        .startInBackground();
                started = true;
            }
        } finally {
            if (!started) {
                rest.run();
            }
        }
    }
}
