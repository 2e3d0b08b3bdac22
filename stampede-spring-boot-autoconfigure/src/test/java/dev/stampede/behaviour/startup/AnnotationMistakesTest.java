package dev.stampede.behaviour.startup;

import static dev.stampede.testing.SetupMistakes.SETUP_MISTAKE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.stampede.testing.App;
import dev.stampede.testing.Sources;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;
import org.springframework.core.NestedExceptionUtils;

/** Each line is a member of a lazy bean, and after an arrow the parts of the message that stops start-up. */
class AnnotationMistakesTest {

    private static final List<String> MISTAKES = """
            @Coalesced(key = "#form") String find(String from) => key = "#form" | The variables are #from.
            @Coalesced(key = "id") String find(long id) => key = "id" | arguments after #
            @Coalesced(key = "#id +") String find(long id) => not valid SpEL | Correct the syntax
            @Coalesced(key = "#{id}") String find(long id) => key = "#{id}" | Correct the syntax
            @Coalesced(key = "#a, #b") String find(long a, long b) => key = "#a, #b" | Correct the syntax
            @Coalesced(key = "#result") String find(long id) => before the method runs | The variables are #id.
            @Coalesced(key = "#book.titel") String find(Book book) => 'titel' | getters
            @Coalesced(key = "'b:' + #book") String find(Book book) => may have the same text | List the parts
            @Coalesced(key = "@tenant.id()") String find() => no bean has that name | Declare that bean
            @Coalesced String find(java.io.InputStream in) => #in | a stream | Set key
            @Coalesced String find(List<? extends java.util.stream.Stream<String>> all) => java.util.stream.Stream | Set key
            @Coalesced String find(Jobs jobs) => java.lang.Runnable is a function | Set key
            @Coalesced private String find() => It is private | Make it a public method
            @Coalesced public final String find() => It is final | neither static nor final
            @Coalesced static String find() => It is static | neither static nor final
            @Coalesced void find() => returns void | Return a value
            @Coalesced java.util.stream.Stream<String> find() => Stream | such as a List
            @Coalesced(ttl = "abc") String find() => ttl is "abc" | 60s
            @Coalesced(ttl = "60") String find() => ttl is "60", which has no unit | 60s
            @Coalesced(ttl = "1.5h") String find() => ttl is "1.5h" | whole number
            @Coalesced(ttl = "5 minutes") String find() => ttl is "5 minutes" | (ms, s, m, h or d)
            @Coalesced(ttl = "${no.such}") String find() => ttl is "${no.such}" | Set that property
            @Coalesced(ttl = "#result.title") Book find() => gives String | Give a Duration
            @Coalesced(ttl = "1m", jitter = "-5s") String find() => jitter is "-5s", which is negative | Use 0s or more.
            @Coalesced(ttl = "1m", jitter = "0.1") String find() => jitter is "0.1" | 10%
            @Coalesced(ttl = "1m", jitter = "150%") String find() => jitter is "150%" | 0% to 100%
            @Coalesced(jitter = "10%") String find() => jitter is "10%", but ttl is set nowhere | Set ttl
            @Coalesced(staleIfError = "1h") String find() => staleIfError is "1h", but ttl is set nowhere | Set ttl
            @Coalesced(timeout = "0s") String find() => timeout is "0s" | above zero
            @Coalesced(name = "books ") String find() => name is "books " | Use a name such as
            @Coalesced(name = "${no.such}") String find() => name is "${no.such}" | Set that property
            @Coalesced(condition = "#id = 5") String find(long id) => changes a value | write ==.
            @Coalesced(condition = "#result != null") String find() => before the method runs
            @Coalesced(unless = "#result.title") Book find() => not a boolean | Write a comparison
            @Coalesced(key = "#lang") Map<Long, String> find(@Each List<Long> ids, String lang) => leaves out #ids | Put #ids in
            @Coalesced(key = "args[1]") Map<Long, String> find(@Each List<Long> ids, String lang) => leaves out #ids
            @Coalesced List<Book> find(@Each(resultKey = "title") List<Long> ids) => resultKey = "title" gives String | holds the id
            @Coalesced(key = "user.name") Book find() => 'user' | in single quotes
            @Coalesced(key = "{session?.id, 1}") Book find() => 'session'
            @Coalesced(key = "currentUser()") Book find() => target.currentUser()
            @Coalesced(key = "inbox:principal.username") Book find() => not valid SpEL
            @CoalescedEvict void find(long id) => has no name | @CoalescedEvict("products")
            @CoalescedEvict(name = "boks") void find(long id) => 'boks' | [books] | Correct the name.
            @CoalescedEvict(name = "books") void find(long id, String name) => (long, String) fits no reader | key = "#id"
            @CoalescedEvict(name = "books", key = "#name") void find(String name) => String fits no reader | has long
            @CoalescedEvict(name = "books", key = "#id", allEntries = true) void find(long id) => key = "#id" | Remove one
            @CoalescedEvict(name = "books", key = "#result.id") void find(long id) => #result | The variables are #id.
            """.lines().toList();

    private static final String HEADER = """
            import dev.stampede.*;
            import java.util.*;
            record Book(long id, String title) {}
            record Jobs(List<Runnable> all) {}
            class Books { @Coalesced(name = "books", key = "#p0") public String book(long id) { return ""; } }
            """;

    private static ClassLoader classes;

    @BeforeAll
    static void compile(@TempDir Path directory) throws Exception {
        List<String> beans = IntStream.range(0, MISTAKES.size())
                .mapToObj(i -> "@org.springframework.context.annotation.Lazy class Shop" + i + " { "
                        + MISTAKES.get(i).split(" => ", -1)[0] + " { throw new Error(); } }")
                .toList();
        classes = Sources.compile(directory, HEADER + String.join("\n", beans), "-parameters");
    }

    @ParameterizedTest
    @FieldSource("MISTAKES")
    void startUpFailsWithTheMethodTheValueAndTheFix(String mistake) throws Exception {
        String bean = "Shop" + MISTAKES.indexOf(mistake);

        assertThat(failure(App.with(classes.loadClass("Books"), classes.loadClass(bean)), classes))
                .containsPattern("^@Coalesced(Evict)? on " + bean + "\\.find\\(")
                .contains(mistake.split(" => ", -1)[1].split(" \\| ", -1));
    }

    @Test
    @SuppressWarnings("unchecked")
    void withoutParameterNamesOnlyANamedVariableFails(@TempDir Path directory) throws Exception {
        try (URLClassLoader unnamed = Sources.compile(directory, """
                import dev.stampede.Coalesced;
                class Named { @Coalesced(key = "#from") public String find(String from) { return from; } }
                class Numbered implements java.util.function.UnaryOperator<String> {
                    int loads;
                    @Coalesced(key = "#p0", ttl = "1m") public String apply(String from) { return from + ++loads; }
                    @Coalesced public String all(String from, int count) { return from; }
                }
                """)) {
            assertThat(failure(App.with(unnamed.loadClass("Named")), unnamed))
                    .contains("Named.find(String)", "#from", "-parameters", "#p0");
            try (App app = App.with(unnamed.loadClass("Numbered"))
                    .customize(context -> context.setClassLoader(unnamed))
                    .start()) {
                UnaryOperator<String> find = app.bean(UnaryOperator.class);
                assertThat(List.of(find.apply("a"), find.apply("b"), find.apply("a")))
                        .containsExactly("a1", "b2", "a1");
            }
        }
    }

    private static String failure(App.Builder app, ClassLoader loader) {
        app.customize(context -> context.setClassLoader(loader));
        Throwable failure = catchThrowable(() -> app.start().close());
        assertThat(failure).as("start-up's failure").isNotNull();
        Throwable cause = NestedExceptionUtils.getMostSpecificCause(failure);
        assertThat(cause).is(SETUP_MISTAKE);
        return cause.getMessage();
    }
}
