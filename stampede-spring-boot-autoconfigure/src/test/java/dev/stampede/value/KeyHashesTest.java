package dev.stampede.value;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.stampede.StampedeException;
import dev.stampede.value.key.Keys;
import java.time.DayOfWeek;
import org.junit.jupiter.api.Test;

class CachedHashesTest {

    /** Stands for an enum's identity hash, which each JVM picks anew. */
    private static int jvm;

    static final class Lazy {
        final String text;
        final boolean hashed;
        int hash;
        boolean hashKnown;

        Lazy(String text, boolean hashed) {
            this.text = text;
            this.hashed = hashed;
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Lazy lazy && text.equals(lazy.text) && hashed == lazy.hashed;
        }

        @Override
        public int hashCode() {
            if (!hashKnown) {
                hash = text.hashCode() + jvm;
                hashKnown = true;
            }
            return hash;
        }
    }

    static final class Eager {
        final DayOfWeek day;
        final int hash;

        Eager(DayOfWeek day) {
            this.day = day;
            hash = day.getValue() + jvm;
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Eager eager && day == eager.day;
        }

        @Override
        public int hashCode() {
            return hash;
        }
    }

    static final class Digest {
        final String algorithm = String.valueOf(32);
        final int hash;

        Digest(int hash) {
            this.hash = hash;
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Digest digest && hash == digest.hash && algorithm.equals(digest.algorithm);
        }

        @Override
        public int hashCode() {
            return hash;
        }
    }

    static final class Undecidable {
        final DayOfWeek day = DayOfWeek.MONDAY;
        final int hash = day.hashCode();

        @Override
        public boolean equals(Object other) {
            return other instanceof Undecidable that && hash == that.hash && day == that.day;
        }

        @Override
        public int hashCode() {
            return hash;
        }
    }

    @Test
    void aCachedHashThatDiffersBetweenJvmsDoesNotReachTheDigest() {
        jvm = 1000;
        String lazy = Keys.digest(new Lazy("a", true));
        String eager = Keys.digest(new Eager(DayOfWeek.MONDAY));
        jvm = 2000;
        assertThat(Keys.digest(new Lazy("a", true))).isEqualTo(lazy);
        assertThat(Keys.digest(new Eager(DayOfWeek.MONDAY))).isEqualTo(eager);
    }

    @Test
    void unequalValuesKeepTheirOwnKeys() {
        assertThat(Keys.of(new Lazy("Aa", true))).isNotEqualTo(Keys.of(new Lazy("BB", true)));
        assertThat(Keys.of(new Lazy("a", true))).isNotEqualTo(Keys.of(new Lazy("a", false)));
        assertThat(Keys.of(new Eager(DayOfWeek.MONDAY))).isNotEqualTo(Keys.of(new Eager(DayOfWeek.FRIDAY)));
        assertThat(Keys.of(new Digest(0))).isNotEqualTo(Keys.of(new Digest(1))).isEqualTo(Keys.of(new Digest(0)));
        assertThat(Keys.of(new Digest(1))).isNotEqualTo(Keys.of(new Digest(2)));
    }

    @Test
    void aFieldThatMayBeDataOrAnUnstableHashIsRefused() {
        assertThatExceptionOfType(StampedeException.class)
                .isThrownBy(() -> Keys.of(new Undecidable()))
                .withMessageContainingAll("Undecidable", "non-transient field hash", "explicit key");
    }
}
