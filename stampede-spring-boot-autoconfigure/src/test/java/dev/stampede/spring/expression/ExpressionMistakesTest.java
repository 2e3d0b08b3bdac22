package dev.stampede.spring.expression;

import static dev.stampede.spring.expression.ExpressionTargets.expressions;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.stampede.spring.settings.SetupException;
import java.util.ArrayList;
import java.util.List;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.core.ResolvableType;

class ExpressionMistakesTest {

    public static class Generic<T> {
        public void load(T source) {}
    }

    public static class Tasks extends Generic<List<Runnable>> {}

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            `#id +`                   | not valid SpEL         | Correct the syntax
            'a' + 'b                  | not valid SpEL         | Correct the syntax
            `#form`                   | #form                  | are #id, #from
            `#p6`                     | #p6                    | #id, #from
            `#methodName`             | #methodName            | #id, #from
            id                        | 'id'                   | arguments after #
            query.text                | 'query'                | arguments after #
            trending:today            | not valid SpEL         | in single quotes
            trending                  | 'trending'             | in single quotes
            `#root.methodNam`         | methodName, target     | arguments after #
            `#root`                   | #root itself           | methodName
            `#root.args[6]`           | #p6                    | #id
            `#result.id`              | before the method runs | #id
            @user.name                | @user                  | Declare that bean
            T(Instant).now()          | T(Instant)             | fully qualified
            tenant()                  | tenant()               | target.tenant()
            `#query.txt`              | 'txt'                  | getters
            `#query.address.zip`      | Address                | getters
            `#query.tags.![lenght]`   | 'lenght'               | getters
            `#from.lenght()`          | lenght()               | public methods
            `#options.max`            | Map                    | write ['max'].
            `#id = 5`                 | changes a value        | ==
            {#id, #query.tags.stream()} | Stream is live       | Set key
            'q' + #query              | Query                  | {'prefix', #query}
            'q' + #any                | Object                 | List the parts
            {'q' + #query.tags}       | List                   | List the parts
            methodName + args         | Object[]               | List the parts
            """)
    void aMistakeInAKeyNamesItselfAndItsFix(String source, String problem, String fix) {
        assertInvalid(() -> expressions("search").key(source, false), fix, "key = \"" + source + "\"", problem);
    }

    @Test
    void anArgumentWithoutContentNeedsAnExplicitKey() {
        assertInvalid(() -> expressions("upload").key("", false), "Set key", "default key", "#content", "InputStream");
        assertInvalid(() -> expressions("upload").key("#root.args", false), "Set key", "InputStream");
        assertInvalid(() -> expressions(Tasks.class, "load", -1).key("", false), "Set key", "Runnable");
        assertThat(expressions("upload").key("#name", false).shape()).hasToString("String");
    }

    @Test
    void onlyNamedVariablesNeedParameterNames() {
        // The JDK is compiled without -parameters.
        Expressions unnamed = expressions(ArrayList.class, "ensureCapacity", -1);
        assertInvalid(() -> unnamed.key("#from", false), "-parameters", "#from");
        assertThat(List.of("#p0", "#a0", ""))
                .allMatch(source -> ExpressionsTest.keyOf(unnamed.key(source, false), this, new Object[] {5})
                        .equals(5L));
    }

    @Test
    void conditionsAndLifetimesMustHaveTheRightType() {
        Expressions search = expressions("search");
        assertInvalid(() -> search.condition("unless", "#result.id", true), "comparison", "unless", "long");
        assertInvalid(() -> search.condition("condition", "'a' + #id", false), "comparison", "String");
        assertInvalid(() -> search.lifetime("#id"), "Duration", "ttl");
        assertInvalid(() -> search.lifetime("#result.expiresAt.toLocalDateTime()"), "Instant", "LocalDateTime");
    }

    @Test
    void aVoidMethodHasNoResult() {
        assertInvalid(() -> expressions("upload").key("#result", true), "#name", "returns nothing");
    }

    @Test
    void aResultKeyMustBeAProperty() {
        assertInvalid(
                () -> ResultKey.reader(
                        ResolvableType.forClass(ExpressionTargets.User.class), "nam", ResolvableType.NONE),
                "getters",
                "resultKey");
    }

    private static void assertInvalid(ThrowingCallable startUp, String fix, String... problem) {
        assertThatExceptionOfType(SetupException.class).isThrownBy(startUp).satisfies(e -> {
            assertThat(e.problem()).contains(problem);
            assertThat(e.fix()).contains(fix);
        });
    }
}
