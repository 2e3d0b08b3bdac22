package dev.stampede.benchmarks;

/** A column of the table. */
enum Library {
    STAMPEDE("Stampede"),
    /** On Caffeine in the local cases, and on Redis in the others. */
    CACHEABLE("`@Cacheable`"),
    LOCKING("Locking writer"),
    REDISSON("Redisson"),
    JETCACHE("JetCache"),
    /** Code written for the one case. It is not counted as a peer. */
    REFERENCE("Reference");

    final String title;

    Library(String title) {
        this.title = title;
    }

    boolean isPeer() {
        return this != STAMPEDE && this != REFERENCE;
    }

    /** Returns whether concurrent calls for a key are meant to load once, across all instances. */
    boolean loadsOnce() {
        return this != CACHEABLE && this != JETCACHE;
    }
}
