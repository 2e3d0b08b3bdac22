package dev.stampede.redis;

import dev.stampede.core.Deadlines;
import dev.stampede.core.SharedEntries.Ask;
import dev.stampede.core.SharedEntries.Claim;
import dev.stampede.core.SharedEntries.Release;
import dev.stampede.core.SharedEntries.Version;
import dev.stampede.core.SharedTier.Source;
import dev.stampede.core.Variant;
import dev.stampede.redis.transport.Command;
import dev.stampede.redis.transport.Script;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes one method's steps as requests, with the arguments in the order that the scripts read them. */
final class Steps {

    /** A hash outlives a lease by this, so that a load survives a short stall or outage. */
    private static final long GRACE_MILLIS = 5000;

    private final String generationKey;
    private final String method;
    private final boolean distributed;
    private final long leaseMillis;

    Steps(String generationKey, String method, Source source, Duration lease) {
        this.generationKey = generationKey;
        this.method = method;
        this.distributed = source.distributed();
        this.leaseMillis =
                Math.max(1, Math.min(lease.toMillis(), source.timeout().toMillis() / 3));
    }

    Duration leaseTime() {
        return Duration.ofMillis(leaseMillis);
    }

    /** The step wipes a hash of an earlier generation, or of the condemned one. */
    Command acquire(Ask ask, String generation, String condemned, String token) {
        LoadNumber rejected = number(ask.rejected());
        Claim claim = distributed ? ask.claim() : Claim.SHARED;
        return step(
                Scripts.ACQUIRE,
                ask.digest(),
                generation,
                condemned,
                token,
                ask.takes(),
                claim,
                rejected.epoch(),
                rejected.load(),
                leaseMillis,
                leaseMillis + GRACE_MILLIS);
    }

    Command complete(RedisLease lease, Deadlines deadlines, long keepMillis, byte @Nullable [] value) {
        Command request = step(
                Scripts.COMPLETE,
                lease.digest(),
                lease.version().epoch(),
                lease.version().load(),
                lease.token(),
                keepMillis,
                lease.toRedisMicros(deadlines.refreshAt()),
                lease.toRedisMicros(deadlines.freshUntil()),
                lease.toRedisMicros(deadlines.staleUntil()),
                lease.toRedisMicros(deadlines.fallbackUntil()));
        if (value != null) {
            request.arguments().add(value);
        }
        return request;
    }

    /** The step keeps the hash, and the lease too unless it is overdue. */
    Command renew(RedisLease lease, boolean overdue) {
        return step(
                Scripts.RENEW,
                lease.digest(),
                lease.version().epoch(),
                lease.token(),
                overdue ? 0 : leaseMillis,
                leaseMillis + GRACE_MILLIS);
    }

    Command release(String digest, String token, Release reason) {
        return step(Scripts.RELEASE, digest, token, reason);
    }

    Command confirm(String digest, @Nullable Version version) {
        return step(
                Scripts.CONFIRM,
                digest,
                number(version).epoch(),
                number(version).load());
    }

    private Command step(Script script, String digest, Object... arguments) {
        List<Object> all = new ArrayList<>(arguments.length + 2);
        // A variant has fields of its own in the hash of its plain key, so that one eviction deletes both.
        String plain = Variant.plainDigest(digest);
        all.add(method + digest.substring(plain.length()));
        Collections.addAll(all, arguments);
        return new Command("EVALSHA", script, Namespace.hashKey(generationKey, plain), all);
    }

    private static LoadNumber number(@Nullable Version version) {
        return version instanceof LoadNumber number ? number : LoadNumber.NONE;
    }
}
