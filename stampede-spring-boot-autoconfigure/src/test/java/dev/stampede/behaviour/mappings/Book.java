package dev.stampede.behaviour.mappings;

import com.fasterxml.jackson.annotation.JsonIgnore;
import jakarta.persistence.CascadeType;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Embeddable;
import jakarta.persistence.Embedded;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.FetchType;
import jakarta.persistence.Id;
import jakarta.persistence.ManyToMany;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.OneToMany;
import jakarta.persistence.OrderBy;
import jakarta.persistence.OrderColumn;
import jakarta.persistence.Version;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;

/** An entity with each of the usual kinds of association. */
@Entity(name = "book")
@SuppressWarnings("serial")
public class Book implements Serializable {

    static final Class<?>[] MAPPED = {Book.class, Person.class, Format.class, Hardback.class, Chapter.class, Atlas.class
    };

    /** Compares ids, and has a getter for its own. */
    @Entity(name = "person")
    public static class Person implements Serializable {
        @Id
        private long id;

        private String name;

        @ManyToOne(fetch = FetchType.LAZY)
        private Person mentor;

        protected Person() {}

        Person(long id, Person mentor) {
            this.id = id;
            this.name = "person " + id;
            this.mentor = mentor;
        }

        public long getId() {
            return id;
        }

        public String getName() {
            return name;
        }

        public Person getMentor() {
            return mentor;
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Person person && id == person.getId();
        }

        @Override
        public int hashCode() {
            return Long.hashCode(id);
        }

        @Override
        public String toString() {
            return name;
        }
    }

    /** Has a subclass, no {@code equals} and no getter for its id. */
    @Entity(name = "format")
    public static class Format implements Serializable {
        @Id
        long id = 1;

        public String getLabel() {
            return "plain";
        }
    }

    @Entity(name = "hardback")
    public static class Hardback extends Format {
        @Override
        public String getLabel() {
            return "hard";
        }
    }

    @Entity(name = "chapter")
    public static class Chapter implements Serializable {
        @Id
        public long id;

        public String heading = "heading";

        @JsonIgnore
        @ManyToOne(fetch = FetchType.LAZY)
        public Book book;

        protected Chapter() {}

        Chapter(long id, Book book) {
            this.id = id;
            this.book = book;
        }

        @Override
        public String toString() {
            return id + " " + heading + " of " + book.getTitle();
        }
    }

    /** Has a map, and a version, so it is never cached. */
    @Entity(name = "atlas")
    public static class Atlas extends Book {
        @ElementCollection
        public Map<String, String> links = new HashMap<>(Map.of("home", "here"));
    }

    @Embeddable
    public record Price(String currency, int cents) implements Serializable {}

    @Embeddable
    public static class Cover implements Serializable {
        public String colour = "red";

        @ElementCollection
        public Set<String> quotes = new HashSet<>(Set.of("superb"));
    }

    @Id
    public long id = 1;

    @Version
    public Integer version;

    String title = "Emma";

    @ManyToOne(fetch = FetchType.LAZY)
    public Person author;

    @ManyToOne(fetch = FetchType.LAZY)
    public Format format;

    @OneToMany(mappedBy = "book", cascade = CascadeType.ALL, orphanRemoval = true)
    @OrderBy("id")
    public List<Chapter> chapters = new ArrayList<>();

    @ManyToMany
    public Set<Person> readers = new HashSet<>();

    @ElementCollection
    public Set<String> tags = new HashSet<>(Set.of("a", "b"));

    @ElementCollection
    @OrderBy
    public List<String> notes = new ArrayList<>(List.of("a", "a", "b"));

    @ElementCollection
    @OrderColumn
    public List<String> errata = new ArrayList<>(List.of("b", "a"));

    @ElementCollection
    public SortedSet<String> markets = new TreeSet<>(Set.of("uk", "de"));

    @ElementCollection
    public Set<Price> prices = new HashSet<>(Set.of(new Price("EUR", 5)));

    @Embedded
    public Cover cover = new Cover();

    public String getTitle() {
        return title;
    }

    /** Stores a new book, and all that it refers to. */
    static void store(EntityManager entities, Book book) {
        Person mentor = new Person(1, null);
        book.author = new Person(2, mentor);
        book.format = new Hardback();
        book.readers.addAll(List.of(new Person(3, null), new Person(4, null)));
        book.chapters.addAll(List.of(new Chapter(1, book), new Chapter(2, book)));
        List.of(mentor, book.author, book.format, new Person(5, null), new Person(6, null))
                .forEach(entities::persist);
        book.readers.forEach(entities::persist);
        entities.persist(book);
    }
}
