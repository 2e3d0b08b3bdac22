package dev.stampede.aop.expression;

import dev.stampede.StampedeException;
import dev.stampede.aop.settings.SetupException;
import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.IntStream;

/** An expression as the user wrote it on {@code owner}, and the wording of its errors. */
record Attribute(String owner, String name, String source) {

    /** A mistake found at start-up. The problem continues a sentence whose subject is the attribute. */
    SetupException invalid(String problem, String fix) {
        return new SetupException(this + " " + problem + ".", fix);
    }

    /** A failure during a call. It has no cause, since a cause's message may hold an argument. */
    StampedeException failure(String reason) {
        return new StampedeException("Cannot evaluate " + this + " of " + owner + ": " + reason);
    }

    /** Rethrows what called code threw if that is unchecked, and otherwise returns the failure to throw. */
    StampedeException thrownByUser(Throwable thrown) {
        if (thrown instanceof RuntimeException unchecked) {
            throw unchecked;
        }
        if (thrown instanceof Error error) {
            throw error;
        }
        return failure("it called code that threw " + thrown.getClass().getName());
    }

    @Override
    public String toString() {
        return source.isBlank() ? "the default " + name + " (all arguments)" : name + " = \"" + source + "\"";
    }

    /** The candidate of which {@code name} is most likely a misspelling. */
    static Optional<String> nearest(String name, Collection<String> candidates) {
        return candidates.stream()
                .filter(candidate -> distance(name, candidate) <= Math.min(2, (name.length() + 1) / 2))
                .min(Comparator.comparingInt(candidate -> distance(name, candidate)));
    }

    private static int distance(String first, String second) {
        String a = first.toLowerCase(Locale.ROOT);
        String b = second.toLowerCase(Locale.ROOT);
        int[] row = IntStream.rangeClosed(0, b.length()).toArray();
        for (int i = 0; i < a.length(); i++) {
            int diagonal = row[0]++;
            for (int j = 0; j < b.length(); j++) {
                int replace = diagonal + (a.charAt(i) == b.charAt(j) ? 0 : 1);
                diagonal = row[j + 1];
                row[j + 1] = Math.min(replace, Math.min(diagonal, row[j]) + 1);
            }
        }
        return row[b.length()];
    }
}
