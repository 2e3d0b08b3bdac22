package dev.stampede.spring.operation;

import dev.stampede.StampedeException;
import dev.stampede.core.Engine;
import dev.stampede.core.LogInvalidator;
import dev.stampede.core.Region;
import dev.stampede.core.invalidation.Eviction;
import dev.stampede.core.invalidation.OpenTransactions;
import dev.stampede.spring.context.KeyScopeSource;
import dev.stampede.spring.expression.KeyType;
import dev.stampede.value.key.Keys;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/**
 * A name with what is known of its keys, which is what an eviction needs to reach all its readers. The tags are such a
 * name too, whose readers are unknown.
 */
public final class EvictionTarget {

    /** How a message calls an evictor that is not an annotation. */
    public static final String ONE_KEY = "An eviction of one key";

    private static final String NO_SCOPE =
            "it has no scope. Evict where the KeyScope gives one, or use Stampede.inScope.";
    private static final String LOOSE_SCOPE =
            "its scope may equal one with other content. Let the KeyScope give an id, or a record.";

    private record KeyedRegion(Region region, KeyType shape) {}

    /** Says, once, that more was evicted than was asked for. Equal notices share one eviction in a transaction. */
    private record Notice(EvictionTarget name, String evictor, String reason) implements Runnable {
        @Override
        public void run() {
            if (name.warned.add(this)) {
                LogFactory.getLog(EvictionTarget.class)
                        .warn(evictor + " evicts all of " + name + ", because " + reason);
            }
        }
    }

    final String name;

    private final LogInvalidator invalidator;
    private final KeyScopeSource scope;

    /** Whether it has readers that are not known here, with keys that may be of any shape, scoped or not. */
    private final boolean external;

    private final List<KeyedRegion> readers = new CopyOnWriteArrayList<>();

    /** The keys of the evictors that are the beginning of a reader's key. */
    private final List<KeyType> shorterKeys = new CopyOnWriteArrayList<>();

    private final Set<Notice> warned = ConcurrentHashMap.newKeySet();

    /** Gives the keys that an eviction of one key reaches, that key among them. */
    private volatile Function<Object, List<Object>> spellings = List::of;

    private volatile boolean hasScoped;
    private volatile boolean hasUnscoped;

    /** Until start-up has seen every evictor, any beginning of a key may turn out to be evicted. */
    private boolean knowsEvictors;

    EvictionTarget(String name, Engine engine, KeyScopeSource scope, boolean external) {
        this.name = name;
        invalidator = engine.invalidator();
        this.scope = scope;
        this.external = external;
        hasScoped = external && scope.exists;
        hasUnscoped = external;
    }

    synchronized void addReader(Region region, KeyType shape, boolean scoped) {
        readers.add(new KeyedRegion(region, shape));
        hasScoped |= scoped;
        hasUnscoped |= !scoped;
        updateShorterKeys();
    }

    /** Makes the eviction of a key reach all the keys that a function gives for it. */
    public void evictAlso(Function<Object, List<Object>> spellings) {
        this.spellings = spellings;
    }

    /** Notes an evictor's key, which reaches the readers whose keys begin with it. */
    synchronized void addEvictor(KeyType shape) {
        for (KeyedRegion reader : readers) {
            if (reader.shape.startsWith(shape)) {
                // The reader's types count. An evictor's may be as wide as Object, which every wrong key would fit.
                shorterKeys.add(reader.shape.prefix(shape.length()));
            }
        }
        updateShorterKeys();
    }

    synchronized void allEvictorsAdded() {
        knowsEvictors = true;
        updateShorterKeys();
    }

    private void updateShorterKeys() {
        for (KeyedRegion reader : readers) {
            Stream<Integer> lengths = knowsEvictors
                    ? knownKeys().filter(reader.shape::startsWith).map(KeyType::length)
                    : IntStream.range(1, reader.shape.length()).boxed();
            reader.region.followShorterKeys(lengths.collect(Collectors.toSet()));
        }
    }

    private Stream<KeyType> knownKeys() {
        return Stream.concat(readers.stream().map(KeyedRegion::shape), shorterKeys.stream());
    }

    /** Returns why a key of this shape would evict nothing, or null if it may reach a reader. */
    @Nullable
    String misfit(KeyType shape) {
        for (KeyedRegion reader : readers) {
            if (reader.shape.fits(shape)) {
                return null;
            }
        }
        if (external
                || shorterKeys.stream()
                        .anyMatch(shorter -> shorter.length() == shape.length() && shorter.fits(shape))) {
            return null;
        }
        return "A key of " + shape + " fits no reader of '" + name + "': "
                + readers.stream()
                        .map(reader -> reader.region.owner().label() + " has " + reader.shape)
                        .collect(Collectors.joining("; "))
                + ".";
    }

    /** Returns whether it has a reader, here or in another application, whose region is not this one. */
    public boolean hasReaderBeside(@Nullable Region region) {
        return external || readers.stream().anyMatch(reader -> !reader.region.equals(region));
    }

    /** Returns the current scope as a key, or null if there is none or no reader needs it. */
    public @Nullable Object scope() {
        Object current = hasScoped ? scope.current() : null;
        return current == null ? null : Keys.of(current);
    }

    /**
     * Returns the key that evicts a value's entries.
     *
     * @throws UncacheableException if no one key is sure to reach them all, so that the whole name has to go
     */
    public static Object evictionKey(@Nullable Object value) {
        Object key;
        try {
            key = Keys.of(value);
        } catch (StampedeException noKey) {
            throw new UncacheableException(String.valueOf(noKey.getMessage()));
        }
        if (Keys.isLoose(key)) {
            throw new UncacheableException("its key may equal one with other content. For all methods of the name, use"
                    + " an id, as in key = \"#user.id\", or a record without an equals of its own.");
        }
        return key;
    }

    /** Returns the key of a tag that the results of all scopes carry, beside its key in their own. No tag is a list. */
    static Object inEveryScope(Object tag) {
        return Keys.ofAll("every scope", tag);
    }

    /** Evicts keys in a scope. Without an exact one, it evicts tags in every scope, or a scoped name as a whole. */
    public CompletableFuture<?> evict(
            Collection<Object> keys, @Nullable Object in, @Nullable OpenTransactions transaction) {
        return apply(evictionsOf(ONE_KEY, keys, in), transaction);
    }

    /** Returns what {@link #evict} would apply, for a put. */
    public List<Eviction> evictionsOf(Collection<Object> keys, @Nullable Object in) {
        return evictionsOf("A put", keys, in);
    }

    private List<Eviction> evictionsOf(String evictor, Collection<Object> keys, @Nullable Object given) {
        Object in = given == null || Keys.isLoose(given) ? null : given;
        if (hasScoped && in == null && !keys.isEmpty() && !name.equals(Eviction.TAGS)) {
            new Notice(this, evictor, given == null ? NO_SCOPE : LOOSE_SCOPE).run();
            return List.of(Eviction.ofName(name));
        }
        List<Eviction> evictions = new ArrayList<>(keys.size());
        List<Object> reached = new ArrayList<>(keys.size());
        keys.forEach(key -> reached.addAll(spellings.apply(key)));
        for (Object key : reached) {
            if (hasUnscoped) {
                evictions.add(invalidator.evictionOf(name, key));
            }
            if (hasScoped) {
                evictions.add(invalidator.evictionOf(name, in == null ? inEveryScope(key) : Keys.scoped(in, key)));
            }
        }
        if (hasScoped && in == null && !keys.isEmpty()) {
            evictions.add(Eviction.TAGS_OF_EARLIER_RELEASE);
        }
        return evictions;
    }

    public CompletableFuture<?> evictAll(@Nullable OpenTransactions transaction) {
        return apply(List.of(Eviction.ofName(name)), transaction);
    }

    /** Evicts everything in place of a key or a tag that an evictor cannot work out, and says why the first time. */
    public CompletableFuture<?> evictAllInstead(String evictor, String reason, @Nullable OpenTransactions transaction) {
        new Notice(this, evictor, reason).run();
        return evictAll(transaction);
    }

    /** As {@link #evictAllInstead}, for a method that has failed. If its transaction rolls back, nothing happens. */
    CompletableFuture<?> evictAllUnlessUndone(String evictor, String reason, @Nullable OpenTransactions transaction) {
        return transaction == null
                ? evictAllInstead(evictor, reason, null)
                : transaction.evictUnlessUndone(
                        invalidator, List.of(Eviction.ofName(name)), new Notice(this, evictor, reason));
    }

    boolean isScoped() {
        return hasScoped;
    }

    /** Returns the key that a text means to each reader, or throws {@link IllegalArgumentException}. */
    List<Object> parse(String text) {
        if (external) {
            throw new IllegalArgumentException("Only the application that reads '" + name
                    + "' knows the type of its keys. Ask that one, or leave the key out to evict the whole name.");
        }
        List<Object> keys = knownKeys()
                .map(shape -> shape.parse(text))
                .filter(Objects::nonNull)
                .distinct()
                .toList();
        if (keys.isEmpty()) {
            throw new IllegalArgumentException("The key cannot be read as one of '" + name + "', whose keys are "
                    + knownKeys().toList() + ". Leave it out to evict the whole name.");
        }
        return keys;
    }

    private CompletableFuture<?> apply(List<Eviction> evictions, @Nullable OpenTransactions transaction) {
        return transaction == null ? invalidator.evict(evictions) : transaction.evict(invalidator, evictions);
    }

    /** Names it in messages. */
    @Override
    public String toString() {
        return Eviction.describe(name);
    }
}
