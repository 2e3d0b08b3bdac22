package dev.stampede.testing;

/** The length of a search through random cases. */
public final class Search {

    private Search() {}

    /** Returns the full number of rounds, or a tenth of it in a Maven build without the profile {@code long}. */
    public static int rounds(int full) {
        return Boolean.getBoolean("test.short-searches") ? Math.max(1, full / 10) : full;
    }
}
