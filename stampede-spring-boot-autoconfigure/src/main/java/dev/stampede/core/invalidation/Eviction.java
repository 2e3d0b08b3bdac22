package dev.stampede.core.invalidation;

/**
 * The eviction of one key or of a whole name. With a remote tier it holds only a hash of the key. A tag
 * is a key of the reserved name {@link #TAGS}.
 *
 * @param digest empty for a whole name
 */
public record Eviction(Kind kind, String name, String digest) {

    /** The name whose keys are the tags. No cache can have it, because it starts with a space. */
    public static final String TAGS = " tags";

    /**
     * Goes with the eviction of a tag in every scope, which commit 605e58f does not know. Its instances read this record
     * as the eviction of all tags, which they never write in this form. Here it reaches no tag.
     */
    public static final Eviction TAGS_OF_EARLIER_RELEASE = ofKey(TAGS, "");

    /** What an eviction reaches. */
    public enum Kind {
        /** Every result that depends on one key. */
        KEY,
        /** Every result that depends on any key of a name. */
        NAME,
        /** Only the local copies of one key, because the remote tier has a newer value for it. */
        REFRESH
    }

    /** Returns the eviction of one key. */
    public static Eviction ofKey(String name, String digest) {
        return new Eviction(Kind.KEY, name, digest);
    }

    /** Returns the eviction of a whole name. */
    public static Eviction ofName(String name) {
        return new Eviction(Kind.NAME, name, "");
    }

    /** Returns how a message calls the entries of a name. */
    public static String describe(String name) {
        return name.equals(TAGS) ? "the tagged entries" : "'" + name + "'";
    }

    /** Returns whether the remote tier deletes something for this. Other evictions exist only in the log. */
    public boolean deletes() {
        return kind != Kind.REFRESH && !name.equals(TAGS);
    }

    /** Returns the id of the dependency that this evicts. */
    public long dependency() {
        long id = DependencyIds.of(name, kind == Kind.KEY && digest.isEmpty() ? " " : digest);
        return kind == Kind.REFRESH ? DependencyIds.refreshOf(id) : id;
    }

    /** Leaves out the digest, which within one JVM may be a key's own text. */
    @Override
    public String toString() {
        return kind + " of '" + name + "'";
    }
}
