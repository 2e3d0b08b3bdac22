package dev.stampede.benchmarks;

import java.util.List;

/** A column of the tables: a library and, for a peer with Redis, its codec. */
enum Library {
    STAMPEDE("Stampede"),
    /** Spring's own managers: Caffeine in the local cases, and Redis in the others. */
    CACHEABLE("`@Cacheable`"),
    CACHEABLE_JACKSON("`@Cacheable` with Jackson"),
    REDISSON("Redisson"),
    REDISSON_FORY("Redisson with Fory"),
    JETCACHE("JetCache"),
    JETCACHE_KRYO("JetCache with Kryo"),
    /** Code written for the one case. It is not counted as a peer. */
    REFERENCE("Reference");

    static final List<Library> LOCAL = List.of(STAMPEDE, CACHEABLE, JETCACHE);
    static final List<Library> FASTEST_CODECS = List.of(STAMPEDE, CACHEABLE_JACKSON, REDISSON_FORY, JETCACHE_KRYO);
    static final List<Library> ALL_CODECS =
            List.of(STAMPEDE, CACHEABLE, CACHEABLE_JACKSON, REDISSON, REDISSON_FORY, JETCACHE, JETCACHE_KRYO);

    final String title;

    Library(String title) {
        this.title = title;
    }

    /** Returns the same library with its default codec. */
    Library family() {
        return switch (this) {
            case CACHEABLE_JACKSON -> CACHEABLE;
            case REDISSON_FORY -> REDISSON;
            case JETCACHE_KRYO -> JETCACHE;
            default -> this;
        };
    }

    boolean isPeer() {
        return this != STAMPEDE && this != REFERENCE;
    }

    /** Returns whether concurrent calls for a key are meant to load once, across all instances. */
    boolean loadsOnce() {
        return this == STAMPEDE || family() == REDISSON;
    }
}
