package dev.stampede.redis;

import dev.stampede.core.remote.RemoteRegion.Ask;
import dev.stampede.core.remote.RemoteRegion.Release;
import dev.stampede.core.remote.RemoteTier;
import dev.stampede.redis.transport.Command;
import dev.stampede.redis.transport.Script;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes one method's requests as commands, with the arguments in the order that the scripts read them. */
final class HashCommands {

    /** A hash outlives a lease by this, so that a load survives a short stall or outage. */
    private static final long GRACE_MILLIS = 5000;

    private final String channel;
    private final String generationKey;
    private final String method;
    private final long leaseMillis;
    private final long longestLeaseMillis;

    HashCommands(Namespace namespace, String method, RemoteTier.Source source, Duration lease) {
        this.channel = namespace.channel();
        this.generationKey = namespace.generationKey(source.name());
        this.method = method;
        this.longestLeaseMillis = Math.max(1, source.timeout().toMillis() / 3);
        this.leaseMillis = Math.max(1, Math.min(lease.toMillis(), longestLeaseMillis));
    }

    Duration leaseTime() {
        return Duration.ofMillis(leaseMillis);
    }

    /** Leases that are taken or renewed together last longer, or the first would lapse before Redis got to the last. */
    private long leaseMillis(int together) {
        return Math.min(leaseMillis + together / 2, longestLeaseMillis);
    }

    /** Returns the name of a key's hash. */
    String hashKey(Ask ask) {
        return Namespace.hashKey(generationKey, ask.digest());
    }

    /** Reads the fields that {@code hash.lua} calls HEAD, STORED and VALUE. */
    Command read(Ask ask) {
        String owner = method + ask.variant();
        return Command.of("HMGET", hashKey(ask), "3", "3s" + owner, "3v" + owner);
    }

    /** The script wipes a hash of an earlier generation, or of the condemned one. */
    Command acquire(Ask ask, long generation, long condemned, String token, int together) {
        return command(
                Scripts.ACQUIRE,
                ask,
                generation,
                condemned,
                token,
                ask.accepts(),
                ask.exclusive() ? "EXCLUSIVE" : "SHARED",
                ask.knownVersion(),
                ask.evictedAt(),
                leaseMillis(together),
                leaseMillis(together) + GRACE_MILLIS);
    }

    Command complete(RedisLease lease, long keepMillis, byte[] stored, boolean fresh, byte @Nullable [] value) {
        Command command = command(
                Scripts.COMPLETE,
                lease.ask(),
                channel,
                lease.epoch(),
                lease.token(),
                keepMillis,
                stored,
                fresh ? "FRESH" : "STALE");
        if (value != null) {
            command.arguments().add(value);
        }
        return command;
    }

    /** The script keeps the hash, and the lease too unless it is overdue. */
    Command renew(RedisLease lease, boolean overdue, int together) {
        return command(
                Scripts.RENEW,
                lease.ask(),
                lease.epoch(),
                lease.token(),
                overdue ? 0 : leaseMillis(together),
                leaseMillis(together) + GRACE_MILLIS);
    }

    Command release(Ask ask, String token, Release reason) {
        return command(Scripts.RELEASE, ask, channel, token, reason);
    }

    private Command command(Script script, Ask ask, Object... arguments) {
        List<Object> all = new ArrayList<>(arguments.length + 2);
        all.add(method + ask.variant());
        Collections.addAll(all, arguments);
        return new Command("EVALSHA", script, hashKey(ask), all);
    }
}
