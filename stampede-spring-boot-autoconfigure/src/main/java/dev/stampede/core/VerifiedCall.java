package dev.stampede.core;

import dev.stampede.core.execution.Job;
import dev.stampede.core.execution.Suspension;
import dev.stampede.core.store.Policy;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A call that goes on to a {@link Verification} of its hits, if the {@link Verifier} picks them. */
final class VerifiedCall implements Job {

    private final ReadJob call;
    private final Region region;
    private final Caller caller;
    private final List<@Nullable Object> keys;

    private boolean served;
    private @Nullable Verification strict;

    private VerifiedCall(ReadJob call, Region region, Caller caller, List<@Nullable Object> keys) {
        this.call = call;
        this.region = region;
        this.caller = caller;
        this.keys = keys;
    }

    /** Returns the call itself unless its region verifies hits. */
    static Job ifSet(ReadJob call, Region region, Caller caller, List<@Nullable Object> keys) {
        return region.policy().verify().share() > 0 ? new VerifiedCall(call, region, caller, keys) : call;
    }

    @Override
    public @Nullable Suspension advance() {
        if (!served) {
            Suspension waiting = call.advance();
            if (waiting != null) {
                return waiting;
            }
            served = true;
            Policy.Verification setting = region.policy().verify();
            int[] hits = call.hits();
            if (setting.strict()) {
                strict = new Verification(region, caller, keys, hits);
            } else if (hits.length > 0 && region.verifier.tryStart(setting, region.now())) {
                sample(hits, () -> region.verifier.end(setting, region.scheduler));
            }
        }
        return strict == null ? null : strict.advance();
    }

    private void sample(int[] hits, Runnable onEnd) {
        if (region.counts.waiters() > 0 || region.verifier.standsBack(region.now()) || !caller.canDetach()) {
            onEnd.run();
        } else {
            region.startInBackground(caller, detached -> new Verification(region, detached, keys, hits), onEnd);
        }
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
}
