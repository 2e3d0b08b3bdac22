package dev.stampede.behaviour.mappings;

import jakarta.persistence.EntityManager;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.SortedSet;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.hibernate.Hibernate;
import org.hibernate.LazyInitializationException;
import org.springframework.dao.DataIntegrityViolationException;
import org.springframework.util.SerializationUtils;

/** A generated program: what its cached method fetches of a {@link Book}, and what it then does with the result. */
final class Program {

    /** An association of the book, a way to add to it, and the statement by which another writer adds a row. */
    private record Part(String name, Function<Book, Object> of, BiConsumer<Book, Integer> add, String insert) {}

    private record Step(String name, Function<Run, Object> action) {}

    /** The state of one run. */
    private static final class Run {
        final JpaApp app;
        Book book;

        Run(JpaApp app, Book book) {
            this.app = app;
            this.book = book;
        }
    }

    private static final List<Part> REFERENCES = List.of(
            new Part("author", book -> book.author, null, null), new Part("format", book -> book.format, null, null));

    private static final List<Part> COLLECTIONS = List.of(
            new Part(
                    "chapters", book -> book.chapters, (book, n) -> book.chapters.add(new Book.Chapter(n, book)), null),
            new Part(
                    "readers",
                    book -> book.readers,
                    (book, n) -> book.readers.add(new Book.Person(5, null)),
                    "merge into book_person (book_id, readers_id) key (book_id, readers_id) values (1, 6)"),
            new Part(
                    "tags",
                    book -> book.tags,
                    (book, n) -> book.tags.add("new" + n),
                    "insert into book_tags (book_id, tags) values (1, 'other#')"),
            new Part(
                    "notes",
                    book -> book.notes,
                    (book, n) -> book.notes.add("new" + n),
                    "insert into book_notes (book_id, notes) values (1, 'other#')"),
            new Part("errata", book -> book.errata, (book, n) -> book.errata.add(0, "new" + n), null),
            new Part(
                    "markets",
                    book -> book.markets,
                    (book, n) -> book.markets.add("new" + n),
                    "insert into book_markets (book_id, markets) values (1, 'other#')"),
            new Part(
                    "prices",
                    book -> book.prices,
                    (book, n) -> book.prices.add(new Book.Price("USD", n)),
                    "insert into book_prices (book_id, currency, cents) values (1, 'GBP', #)"),
            new Part(
                    "quotes",
                    book -> book.cover.quotes,
                    (book, n) -> book.cover.quotes.add("new" + n),
                    "insert into book_quotes (book_id, quotes) values (1, 'other#')"));

    private static final Part LINKS = new Part(
            "links",
            book -> ((Book.Atlas) book).links,
            (book, n) -> ((Book.Atlas) book).links.put("new" + n, "there"),
            "insert into atlas_links (atlas_id, links_key, links) values (1, 'other#', 'there')");

    /** Whether the book is an atlas, whose map makes the method run for every call. */
    final boolean hasMap;

    private final Random random;
    private final List<Part> collections;
    private final List<Part> parts;
    private final List<Part> fetched;

    /** Most edits go to one collection, which another writer changes too. */
    private final Part contested;

    private final List<Step> steps = new ArrayList<>();

    /**
     * Under open-in-view a miss is managed and a hit is detached, as the manual says. So a program saves before it
     * starts another transaction, goes on with what was saved, and asks what is loaded only before it edits.
     */
    Program(long seed) {
        this.random = new Random(seed * 0x9E3779B97F4A7C15L);
        int saves = random.nextInt(3);
        this.hasMap = random.nextInt(8) == 0;
        this.collections = Stream.concat(COLLECTIONS.stream(), hasMap ? Stream.of(LINKS) : Stream.of())
                .toList();
        this.parts = Stream.concat(REFERENCES.stream(), collections.stream()).toList();
        this.fetched = parts.stream().filter(part -> random.nextBoolean()).toList();
        this.contested = hasMap
                ? LINKS
                : pick(collections.stream().filter(part -> part.insert != null).toList());
        repeat(4, () -> random.nextBoolean() ? read() : inspect());
        for (int save = 0; save < saves; save++) {
            repeat(4, () -> random.nextInt(4) == 0 ? read() : edit());
            repeat(2, this::anotherWriter);
            steps.add(new Step("save", run -> {
                run.book = run.app.inTransaction(false, () -> run.app.entities.merge(run.book));
                return run.book.version;
            }));
        }
        if (random.nextInt(5) == 0) {
            steps.add(change(
                    "delete", run -> run.app.write(() -> run.app.entities.remove(run.app.entities.merge(run.book)))));
        }
    }

    /** Is the body of the cached method. */
    Book load(EntityManager entities) {
        Book book = entities.find(Book.class, 1L);
        fetched.forEach(part -> Hibernate.initialize(part.of.apply(book)));
        return book;
    }

    /** Returns the answer of each step. */
    List<String> run(JpaApp app, Book book) {
        Run run = new Run(app, book);
        List<String> answers = new ArrayList<>();
        for (Step step : steps) {
            try {
                answers.add(step.name + ": " + step.action.apply(run));
            } catch (LazyInitializationException e) {
                answers.add(step.name + ": no session");
            } catch (DataIntegrityViolationException e) {
                answers.add(step.name + ": refused"); // The other writer's row may stand in the way of a deletion.
                break;
            }
        }
        return answers;
    }

    private Step read() {
        Part part = pick(collections);
        Part any = pick(parts);
        return pick(List.of(
                new Step("read " + part.name, run -> text(part.of.apply(run.book))),
                new Step(
                        "count " + part.name,
                        run -> elements(part.of.apply(run.book)).size()),
                new Step(
                        "search " + part.name,
                        run -> elements(part.of.apply(run.book)).contains("a")),
                new Step("read the author", run -> run.book.author.getName()),
                new Step("read the author's id", run -> run.book.author.getId()),
                new Step("read the mentor", run -> run.book.author.getMentor().getName()),
                new Step("read the format", run -> run.book.format.getLabel()),
                new Step("compare the author", run -> run.book.author.equals(new Book.Person(2, null))),
                new Step("compare the tags", run -> run.book.tags.equals(Set.of("a", "b"))),
                change("initialize " + any.name, run -> Hibernate.initialize(any.of.apply(run.book)))));
    }

    private Step inspect() {
        Part collection = pick(collections);
        Part part = pick(parts);
        return pick(List.of(
                new Step("write JSON", run -> JpaApp.json(run.book)),
                new Step(
                        "serialize and read " + collection.name,
                        run -> text(collection.of.apply(SerializationUtils.clone(run.book)))),
                new Step(
                        "query the size of " + collection.name,
                        run -> Hibernate.size(elements(collection.of.apply(run.book)))),
                new Step("query the tags", run -> Hibernate.contains(run.book.tags, "a")),
                new Step("query the errata", run -> Hibernate.get(run.book.errata, 1)),
                new Step("compare the notes", run -> run.book.notes.equals(List.of("a", "a", "b"))),
                new Step(
                        "unproxy the format",
                        run -> Hibernate.unproxy(run.book.format).getClass()),
                new Step("is loaded: " + part.name, run -> Hibernate.isInitialized(part.of.apply(run.book))),
                new Step("class of " + part.name, run -> part.of.apply(run.book).getClass())));
    }

    private Step edit() {
        Part part = random.nextInt(3) == 0 ? pick(collections) : contested;
        int unique = 100 + steps.size();
        if (random.nextInt(3) > 0) {
            return random.nextBoolean()
                    ? change("add to " + part.name, run -> part.add.accept(run.book, unique))
                    : change("remove from " + part.name, run -> removeFirst(elements(part.of.apply(run.book))));
        }
        return pick(List.of(
                change("rename", run -> run.book.title = "title " + unique),
                change("recolour", run -> run.book.cover.colour = "colour " + unique),
                change("rename a chapter", run -> run.book.chapters.forEach(each -> each.heading = "h" + unique)),
                change("change the author", run -> run.book.author = run.app.entities.find(Book.Person.class, 2L))));
    }

    private Step anotherWriter() {
        String insert = contested.insert.replace("#", String.valueOf(100 + steps.size()));
        return change("another writer adds to " + contested.name, run -> run.app.database.update(insert));
    }

    private static Step change(String name, Consumer<Run> action) {
        return new Step(name, run -> {
            action.accept(run);
            return "done";
        });
    }

    private void repeat(int most, Supplier<Step> step) {
        for (int count = random.nextInt(most + 1); count > 0; count--) {
            steps.add(step.get());
        }
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    private static Collection<?> elements(Object part) {
        return part instanceof Map<?, ?> map ? map.keySet() : (Collection<?>) part;
    }

    private static void removeFirst(Collection<?> elements) {
        elements.stream().min(Comparator.comparing(String::valueOf)).ifPresent(elements::remove);
    }

    /** Sorts what has no order of its own. */
    private static List<String> text(Object part) {
        Stream<String> texts = elements(part).stream().map(String::valueOf);
        return (part instanceof List || part instanceof SortedSet ? texts : texts.sorted()).toList();
    }

    @Override
    public String toString() {
        return "fetch " + fetched.stream().map(Part::name).toList() + ", then "
                + steps.stream().map(Step::name).toList();
    }
}
