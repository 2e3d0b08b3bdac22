package dev.stampede;

/**
 * Tells Stampede how to copy, store and key a type whose fields it cannot use, by turning each value into a plain
 * <em>surrogate</em> and back. A surrogate is anything that Stampede can cache by itself, such as a string or a record.
 *
 * <p>Stampede finds adapters with {@link java.util.ServiceLoader}: give the class a public constructor without
 * parameters, and list it in {@code META-INF/services/dev.stampede.ValueAdapter}. Its methods may be called from any
 * thread. If one of them throws, the value is not cached.
 *
 * @param <T> the adapted type
 * @param <S> the type of its surrogates
 */
public interface ValueAdapter<T, S> {

    /** Returns the class or interface of {@code T}. The adapter also applies to its subtypes. */
    Class<?> type();

    /** Returns the content of a value, never null. Equal values must give surrogates with equal content. */
    S toSurrogate(T value);

    /** Makes a value from a surrogate. The value may keep the surrogate, whose mutable parts are a private copy. */
    T fromSurrogate(S surrogate);

    /**
     * Returns whether a value can change only through the objects that its surrogate holds. If the surrogate is deeply
     * immutable too, all callers then share one value. Otherwise each of them gets a value of its own.
     */
    default boolean isImmutable() {
        return false;
    }

    /** Estimates the bytes that a value takes on the heap beyond those of its surrogate. */
    default long extraBytes(S surrogate) {
        return 0;
    }
}
