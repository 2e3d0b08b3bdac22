package dev.stampede.behaviour.entities;

import jakarta.persistence.ElementCollection;
import jakarta.persistence.Embeddable;
import jakarta.persistence.Embedded;
import jakarta.persistence.EmbeddedId;
import jakarta.persistence.Entity;
import jakarta.persistence.FetchType;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.OrderColumn;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;

/** The rarer mappings: a composite id, a subclass, and collections that are indexed, sorted or embedded. */
@Entity(name = "CachedEdition")
@SuppressWarnings("UnusedVariable") // Hibernate reads the fields.
public class Edition {

    @Embeddable
    public record Code(long title, int printing) implements Serializable {}

    @Embeddable
    public static class Cover {
        private String colour = "red";

        @ElementCollection
        private Set<String> quotes = new HashSet<>(Set.of("superb"));

        public Set<String> getQuotes() {
            return quotes;
        }
    }

    @Entity(name = "CachedReprint")
    public static class Reprint extends Edition {
        protected Reprint() {}

        Reprint(Code code, Edition original) {
            super(code, original);
        }
    }

    @EmbeddedId
    private Code code;

    @ManyToOne(fetch = FetchType.LAZY)
    private Edition original;

    @ElementCollection
    @OrderColumn
    private List<String> errata = new ArrayList<>(List.of("b", "a"));

    @ElementCollection
    private SortedSet<String> markets = new TreeSet<>(Set.of("uk", "de"));

    @Embedded
    private Cover cover = new Cover();

    protected Edition() {}

    Edition(Code code, Edition original) {
        this.code = code;
        this.original = original;
    }

    public Edition getOriginal() {
        return original;
    }

    public String describe() {
        return errata + " " + markets.first() + " " + cover.getQuotes();
    }
}
