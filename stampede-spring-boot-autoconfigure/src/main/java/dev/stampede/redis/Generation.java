package dev.stampede.redis;

import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.stampede.redis.transport.Command;
import dev.stampede.redis.transport.Reply;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A name's generation: the token that stamps its hashes and that {@code evictAll} deletes. On Cluster no script can see
 * both, so each step sends a read of it along, and its replies count only if the generation is the one it assumed.
 */
final class Generation {

    /** The key outlives its hashes by at least this and at most twice this, so that it is seldom extended. */
    private static final long MARGIN_MILLIS = MINUTES.toMillis(30);

    private static final Pattern WELL_FORMED = Pattern.compile("(?=.{1,64}$)\\d+-\\p{Alnum}+");

    private record Known(String token, long seenAt, long lastsMillis) {}

    private final Namespace namespace;
    private final String key;
    private volatile @Nullable Known known;

    Generation(Namespace namespace, String key) {
        this.namespace = namespace;
        this.key = key;
    }

    /** Returns the token that was last seen, if there was one. */
    @Nullable
    String assumed() {
        Known last = known;
        return last == null ? null : last.token();
    }

    /** Returns a read that writes nothing. Unlike GET, it takes a key of another type for an absent one. */
    Command read() {
        return Command.of("MGET", key);
    }

    /** Returns a read after which the key exists, and outlasts a hash that lives this long. */
    Command readAndKeep(long millis) {
        Known last = known;
        boolean lasts = last != null
                && last.lastsMillis() - NANOSECONDS.toMillis(System.nanoTime() - last.seenAt())
                        > millis + MARGIN_MILLIS;
        return lasts ? read() : Command.of(Scripts.GENERATION, key, namespace.newToken(), millis + 2 * MARGIN_MILLIS);
    }

    /** Takes note of a successful read, and returns its token, or null if the name has no generation. */
    @Nullable
    String observe(Reply reply) {
        String token = reply.text(0);
        if (reply.items().size() > 1) {
            known = new Known(token, System.nanoTime(), reply.number(1));
        } else if (!token.equals(assumed())) {
            if (!WELL_FORMED.matcher(token).matches()) {
                known = null;
                return null;
            }
            known = new Known(token, System.nanoTime(), 0);
        }
        return token;
    }

    /** Returns the command that evicts the name. The next acquire is spared a round that is bound to be outdated. */
    Command delete() {
        known = null;
        return Command.of("DEL", key);
    }
}
