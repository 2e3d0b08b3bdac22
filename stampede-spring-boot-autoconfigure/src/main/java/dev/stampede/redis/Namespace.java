package dev.stampede.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLEncoder;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The names of a namespace's keys and of its channel, and this instance's identity in it. Text from outside is
 * URL-encoded, which leaves no colon, space, {@code #} or hash tag in it.
 */
final class Namespace {

    private final String prefix;
    private final String channel;
    private final AtomicLong tokens = new AtomicLong();

    private volatile String instance = "";

    Namespace(String namespace, int database) {
        prefix = "stampede:" + escape(namespace);
        // A server keeps the keys of its databases apart, but not their messages.
        channel = database == 0 ? prefix : prefix + ":#db" + database;
    }

    String channel() {
        return channel;
    }

    String logKey() {
        return prefix + ":#log";
    }

    String pendingKey() {
        return prefix + ":#pending";
    }

    String generationKey(String name) {
        return prefix + ":" + escape(name);
    }

    static String hashKey(String generationKey, String digest) {
        return generationKey + ":" + escape(digest);
    }

    /** Draws a new identity. Each start needs one, since it may be one of many restores of the same checkpoint. */
    void renewIdentity() {
        instance = HexFormat.of().toHexDigits(new SecureRandom().nextLong());
    }

    /** Returns what tells this instance's messages from the others'. */
    String instance() {
        return instance;
    }

    /** Returns letters and digits that no instance has had before. */
    String newToken() {
        return instance + Long.toString(tokens.incrementAndGet(), Character.MAX_RADIX);
    }

    static String escape(String text) {
        return URLEncoder.encode(text, UTF_8);
    }
}
