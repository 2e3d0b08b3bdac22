package dev.stampede.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.stampede.core.invalidation.Eviction;
import dev.stampede.core.remote.LogCursor;
import dev.stampede.core.remote.LogPage;
import dev.stampede.core.remote.RemoteTier;
import java.net.URLDecoder;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The messages on a namespace's channel. Each is a line of words: {@code <kind> <sender> <name> <digest>...}. In the
 * message of an append to the log, the place of the records stands where the sender would.
 */
final class Messages {

    private static final String LEASE_ENDED = "freed";
    private static final Pattern PLACE = Pattern.compile("(\\d{1,18}):(\\d{1,18}):(\\d{1,18})");
    private static final int DIGESTS_PER_MESSAGE = 1000;

    private static final Map<Eviction.Kind, String> WORDS =
            Map.of(Eviction.Kind.KEY, "evicted", Eviction.Kind.NAME, "evicted-all", Eviction.Kind.REFRESH, "refreshed");

    private Messages() {}

    /** Splits evictions into runs that each fit one message: they have one kind and one name. */
    static List<List<Eviction>> runs(Collection<Eviction> evictions) {
        List<List<Eviction>> runs = new ArrayList<>(1);
        Map<List<Object>, List<Eviction>> open = new HashMap<>();
        for (Eviction eviction : evictions) {
            List<Object> group = List.of(eviction.kind(), eviction.name());
            List<Eviction> run = open.get(group);
            if (run == null || run.size() == DIGESTS_PER_MESSAGE) {
                run = new ArrayList<>(1);
                runs.add(run);
                open.put(group, run);
            }
            run.add(eviction);
        }
        return runs;
    }

    /** Returns the words of a run: its kind, its name and its digests. */
    static List<String> words(List<Eviction> run) {
        List<String> words = new ArrayList<>(run.size() + 2);
        words.add(Objects.requireNonNull(WORDS.get(run.get(0).kind())));
        words.add(Namespace.escape(run.get(0).name()));
        run.forEach(eviction -> words.add(Namespace.escape(eviction.digest())));
        return words;
    }

    /** Returns the message of a run that is not in the log. */
    static String announcement(List<Eviction> run, String sender) {
        List<String> words = words(run);
        words.add(1, sender);
        return String.join(" ", words);
    }

    /** Returns the evictions that a kind, a name and digests stand for; none if the kind is unknown. */
    static List<Eviction> evictions(String word, String name, List<String> digests) {
        for (Map.Entry<Eviction.Kind, String> kind : WORDS.entrySet()) {
            if (kind.getValue().equals(word)) {
                return digests.stream()
                        .map(digest -> new Eviction(kind.getKey(), unescape(name), unescape(digest)))
                        .toList();
            }
        }
        return List.of();
    }

    /** Returns the page of evictions that follow a cursor, with consecutive positions from {@code first}. */
    static LogPage page(LogCursor after, long first, List<Eviction> evictions) {
        List<LogPage.Item> items = new ArrayList<>(evictions.size());
        for (int i = 0; i < evictions.size(); i++) {
            items.add(new LogPage.Item(new LogCursor(after.sequence() + 1 + i, first + i), evictions.get(i)));
        }
        return new LogPage(after, items);
    }

    /** Passes a message on, unless it is this instance's own announcement or of an unknown kind. */
    static void deliver(String message, String self, RemoteTier.Listener listener) {
        List<String> words = List.of(message.split(" ", -1));
        if (words.size() < 3 || words.get(1).equals(self)) {
            return;
        }
        List<String> digests = words.subList(3, words.size());
        if (words.get(0).equals(LEASE_ENDED)) {
            digests.forEach(digest -> listener.leaseEnded(unescape(words.get(2)), unescape(digest)));
            return;
        }
        List<Eviction> evictions = evictions(words.get(0), words.get(2), digests);
        Matcher place = PLACE.matcher(words.get(1));
        if (place.matches()) {
            LogCursor after = new LogCursor(Long.parseLong(place.group(1)), Long.parseLong(place.group(2)));
            listener.appended(page(after, Long.parseLong(place.group(3)), evictions));
        } else if (!evictions.isEmpty()) {
            listener.announced(evictions);
        }
    }

    private static String unescape(String word) {
        return URLDecoder.decode(word, UTF_8);
    }
}
