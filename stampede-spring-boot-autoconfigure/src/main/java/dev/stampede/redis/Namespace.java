package dev.stampede.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.stampede.core.SharedTier.Listener;
import dev.stampede.redis.transport.Command;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;

/**
 * One instance's view of a namespace: the names of its keys, and the messages on its channel. Text from outside is
 * URL-encoded, which leaves no colon, space or hash tag in it.
 */
final class Namespace {

    private final String channel;
    private final String instance = HexFormat.of().toHexDigits(new SecureRandom().nextLong());
    private final AtomicLong tokens = new AtomicLong();
    private final Map<String, Listener> listeners = new ConcurrentHashMap<>();

    Namespace(String namespace) {
        this.channel = "stampede:" + escape(namespace);
    }

    String channel() {
        return channel;
    }

    String generationKey(String name) {
        return channel + ":" + escape(name);
    }

    static String hashKey(String generationKey, String digest) {
        return generationKey + ":" + escape(digest);
    }

    /** Returns letters and digits that no instance has had before. */
    String newToken() {
        return instance + Long.toString(tokens.incrementAndGet(), Character.MAX_RADIX);
    }

    void listen(String name, Listener listener) {
        listeners.put(escape(name), listener);
    }

    Command evicted(String name, List<String> digests) {
        return message(
                "evicted",
                name,
                digests.stream().map(digest -> " " + escape(digest)).collect(Collectors.joining()));
    }

    Command evictedAll(String name) {
        return message("evicted-all", name, "");
    }

    /** Passes on a message: its kind, its sender, a name and any digests, with spaces between them. */
    void receive(String message) {
        List<String> words = List.of(message.split(" ", -1));
        Listener listener = words.size() < 3 ? null : listeners.get(words.get(2));
        if (listener == null || words.get(1).equals(instance)) {
            return;
        }
        var digests = words.stream().skip(3).map(word -> URLDecoder.decode(word, UTF_8));
        switch (words.get(0)) {
            case "freed" -> digests.forEach(listener::freed);
            case "evicted" -> digests.forEach(listener::evicted);
            case "evicted-all" -> listener.evictedAll();
            default -> {
                // A later version may know more kinds.
            }
        }
    }

    private Command message(String kind, String name, String rest) {
        return Command.of("PUBLISH", channel, kind + " " + instance + " " + escape(name) + rest);
    }

    private static String escape(String text) {
        return URLEncoder.encode(text, UTF_8);
    }
}
