package dev.stampede.redis.transport;

import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A Cluster node's answer that a key is on another node.
 *
 * @param moved true if the slot has moved for good, and false if it is being migrated
 */
record Redirect(Address target, boolean moved) {

    /** How often one request follows a redirect. */
    static final int LIMIT = 5;

    private static final Pattern ERROR = Pattern.compile("(MOVED|ASK) \\d+ (.*):([1-9]\\d{0,4})");

    /** Returns null for any other reply. A redirect without a host means the host that gave it. */
    static @Nullable Redirect of(Reply reply, Address from) {
        if (!reply.refused()) {
            return null;
        }
        Matcher error = ERROR.matcher(
                String.valueOf(Objects.requireNonNull(reply.failure()).getMessage()));
        if (!error.matches()) {
            return null;
        }
        String host = error.group(2).isEmpty() ? from.host() : error.group(2);
        return new Redirect(
                new Address(host, Integer.parseInt(error.group(3))),
                error.group(1).equals("MOVED"));
    }
}
