package dev.stampede.spring.expression;

import static dev.stampede.spring.expression.ExpressionTargets.expressions;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.catchRuntimeException;

import com.sun.management.ThreadMXBean;
import dev.stampede.Coalesced;
import dev.stampede.StampedeException;
import dev.stampede.spring.expression.ExpressionTargets.Address;
import dev.stampede.spring.expression.ExpressionTargets.Admin;
import dev.stampede.spring.expression.ExpressionTargets.Offer;
import dev.stampede.spring.expression.ExpressionTargets.Query;
import dev.stampede.spring.expression.ExpressionTargets.User;
import dev.stampede.spring.operation.ReadOperation;
import dev.stampede.value.key.Keys;
import java.lang.management.ManagementFactory;
import java.lang.reflect.Method;
import java.math.BigDecimal;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.expression.MethodBasedEvaluationContext;
import org.springframework.core.DefaultParameterNameDiscoverer;
import org.springframework.core.ResolvableType;
import org.springframework.expression.EvaluationException;
import org.springframework.expression.spel.standard.SpelExpressionParser;

class ExpressionsTest {

    @SuppressWarnings("ArrayRecordComponent")
    public record CacheRoot(Method method, String methodName, Object[] args, Object target, Class<?> targetClass) {}

    interface Named<T> {
        @Coalesced(key = "#isbn")
        String find(T isbn);
    }

    public static class Renamed implements Named<String> {
        @Override
        public String find(String code) {
            return code;
        }
    }

    private static final ExpressionTargets TARGET = new ExpressionTargets();
    private static final Address OSLO = new Address("Oslo");
    private static final Query QUERY =
            new Query("secret", 2, OSLO, DayOfWeek.MONDAY, List.of("a", "b"), Optional.of(OSLO));
    private static final Object[] ARGS = {7L, "secret", QUERY, new User(), Map.of("max", 3L), 1.5};

    @ParameterizedTest
    @ValueSource(
            strings = {
                "#id",
                "#p1",
                "#a0",
                "#query",
                "#any",
                "'text'",
                "42",
                "true",
                "null",
                "#query.page",
                "#query.address.city",
                "#query?.address.city",
                "#query.address?.city.length()",
                "#query?.address?.city",
                "#query.billing?.city",
                "#query.billing.present",
                "#user.name",
                "#user.active",
                "#user.login",
                "#user.URL",
                "#user.level",
                "#user.getName()",
                "#from.length()",
                "#from?.toUpperCase()",
                "#query.tags.size()",
                "#query.tags.empty",
                "#query.day.name()",
                "#user.class.simpleName",
                "#from.bytes.length",
                "{#id, #from}",
                "{#id}",
                "{}",
                "{#id, {#query.page, 'x'}}",
                "'p:' + #id + ':' + #from",
                "#id + #query.page + ':'",
                "#from + #id",
                "#from + #query.text",
                "#id + (':' + #from)",
                "'d' + #query.day + #user.active + 1.5 + null",
                "#id + 1",
                "-#id",
                "#root.methodName + #id",
                "methodName",
                "#root.args",
                "#root.args[1]",
                "args[0]",
                "target.tenant",
                "#root.target.tenant",
                "targetClass.name",
                "#root.method.name",
                "#options['max']",
                "#options[max]",
                "#query.tags[0]",
                "#query.tags.![length()]",
                "#query.tags.?[#this != 'a']",
                "#from ?: 'none'",
                "#id > 5 ? #from : 'small'",
                "{id: #id}",
                "T(Math).abs(#id)",
                "T(Long).MAX_VALUE",
                "T(Long).name",
                "T(java.util.Locale).default.language + #id",
                "T(java.util.List).of().size()",
                "T(System).lineSeparator() + #from",
                "new String('a')",
                "(#query.address).city"
            })
    void givesWhatSpelGives(String source) {
        KeyExpression expression = expressions("search").key(source, false);
        Query sparse = new Query(null, 0, null, null, List.of(), Optional.empty());
        for (Object[] args : List.of(
                ARGS,
                new Object[] {-1L, null, sparse, new Admin(), Map.of(), null},
                new Object[] {0L, "x".repeat(100_001), null, null, null, "x"},
                ARGS)) {
            assertLikeSpel(expression, source, args);
        }
    }

    @Test
    void joinsValuesOfUndeclaredTypeAsSpelDoes() {
        String source = "'v' + (#id > 0 ? #any : 0) + #root.args[#id]";
        KeyExpression undeclared = expressions("search").key(source, false);
        KeyExpression declared = expressions("search").key("'v' + #from", false);
        for (Object value : List.of(
                'c',
                1.0f,
                (byte) 1,
                new BigDecimal("1E+3"),
                new UUID(1, 2),
                Locale.UK,
                LocalDate.EPOCH,
                Duration.ZERO,
                String.class)) {
            assertLikeSpel(undeclared, source, new Object[] {1L, "a", null, null, null, value});
            assertLikeSpel(declared, "'v' + #from", new Object[] {1L, value, null, null, null, null});
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "#any + 1",
                "#any > 5",
                "#any.toString()",
                "#user.name",
                "#query?.page",
                "#query?.address.city",
                "'u' + #user.name"
            })
    void anExpressionThatWasOftenUsedStillGivesWhatSpelGivesForOtherTypes(String source) {
        KeyExpression key = expressions("search").key(source, false);
        for (int i = 0; i < 300; i++) {
            assertLikeSpel(key, source, new Object[] {1L, "a", QUERY, new Admin(), null, 1});
        }
        assertLikeSpel(key, source, new Object[] {1L, "a", null, new User(), null, 1L << 32});
        assertLikeSpel(key, source, new Object[] {1L, "a", QUERY, null, null, null});
    }

    static Object keyOf(KeyExpression key, Object target, Object[] args) {
        return key.keyOf(key.evaluate(target, args, null));
    }

    private static void assertLikeSpel(KeyExpression expression, String source, Object[] args) {
        Method method = ExpressionTargets.method(ExpressionTargets.class, "search");
        CacheRoot root = new CacheRoot(method, "search", args, TARGET, ExpressionTargets.class);
        Object expected;
        try {
            expected = new SpelExpressionParser()
                    .parseExpression(source)
                    .getValue(
                            new MethodBasedEvaluationContext(root, method, args, new DefaultParameterNameDiscoverer()));
        } catch (EvaluationException e) {
            assertThatExceptionOfType(StampedeException.class).isThrownBy(() -> keyOf(expression, TARGET, args));
            return;
        }
        assertThat(keyOf(expression, TARGET, args)).isEqualTo(Keys.of(expected));
        assertThat(expression.shape().fits(KeyType.ofValues(new Object[] {expected})))
                .isTrue();
    }

    @Test
    void theDefaultKeyIsAllArguments() {
        assertThat(keyOf(expressions("search").key("", false), TARGET, ARGS)).isEqualTo(Keys.ofAll(ARGS));
        assertThat(keyOf(expressions("one").key("", false), TARGET, new Object[] {5L}))
                .isEqualTo(5L);
        assertThat(keyOf(expressions("none").key("", false), TARGET, new Object[0]))
                .isEqualTo(Keys.ofAll());
    }

    @Test
    void anEachParameterStandsForOneElement() {
        Expressions batch = expressions(ExpressionTargets.class, "batch", 1);
        assertThat(batch.key("", false).shape()).hasToString("(String, Long)");
        assertThat(keyOf(batch.key("#lang + #ids", false), TARGET, new Object[] {"en", 5L}))
                .isEqualTo("en5");
    }

    @Test
    void namesMayComeFromTheOverriddenMethod() {
        KeyExpression key = expressions(Renamed.class, "find", -1).key("#isbn + #code", false);
        assertThat(keyOf(key, new Renamed(), new Object[] {"x"})).isEqualTo("xx");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "trending:today",
                "all",
                "top-10",
                "target:all",
                "methods",
                "v1.2",
                "feed.v2:all",
                "principal:all"
            })
    void plainTextIsAConstantOnAMethodWithoutParameters(String text) {
        assertThat(keyOf(expressions("none").key(text, false), TARGET, new Object[0]))
                .isEqualTo(keyOf(expressions("none").key("'" + text + "'", false), TARGET, new Object[0]))
                .isEqualTo(text);
    }

    @Test
    void knowsWhatAKeyDependsOn() {
        assertThat(List.of(
                        "@users.name",
                        "target.tenant",
                        "#root.getTarget().tenant",
                        "T(System).lineSeparator()",
                        "T(java.util.Locale).default",
                        "T(System).out.class"))
                .allMatch(source ->
                        expressions("none").key(source, false).inputs().context());
        assertThat(List.of("", "#id", "methodName + #id", "T(Long).MAX_VALUE", "#result.id"))
                .noneMatch(
                        source -> expressions("one").key(source, true).inputs().context());
        assertThat(expressions("one").key("#result.id", true).inputs().result()).isTrue();
        assertThat(expressions("one").key("#id", true).inputs().result()).isFalse();
        assertThat(keyOf(expressions("none").key("@users.name + target.tenant", false), TARGET, new Object[0]))
                .isEqualTo("Annt1");
    }

    @Test
    void aConditionGivesABoolean() {
        Expressions search = expressions("search");
        assertThat(search.condition("condition", "#id > 5 and #user.active", false)
                        .evaluate(TARGET, ARGS, null))
                .isEqualTo(true);
        assertThat(search.condition("unless", "#result?.address?.city?.empty", true)
                        .evaluate(TARGET, ARGS, null))
                .isEqualTo(false);
        assertThatExceptionOfType(StampedeException.class)
                .isThrownBy(() -> search.condition("condition", "#any", false).evaluate(TARGET, ARGS, null))
                .withMessageContaining("java.lang.Double, not a boolean");
    }

    @Test
    void aLifetimeGivesADurationOrAnInstant() {
        Instant end = Instant.ofEpochSecond(1_000);
        Offer offer = new Offer(1, null, end.atZone(ZoneOffset.ofHours(2)), new java.sql.Date(1_000_000), "soon");
        Function<String, Object> lifetime =
                source -> expressions("search").lifetime(source).evaluate(TARGET, ARGS, offer);
        assertThat(List.of("#result.expiresAt", "#result.expiresAt.toOffsetDateTime()", "#result.until"))
                .map(lifetime)
                .containsOnly(end);
        assertThat(lifetime.apply("T(java.time.Duration).ofSeconds(#id)")).isEqualTo(Duration.ofSeconds(7));
        assertThat(lifetime.apply("null")).isNull();
        assertThatExceptionOfType(StampedeException.class).isThrownBy(() -> lifetime.apply("#result.any"));
    }

    @Test
    void readsAResultKey() {
        Function<Object, Object> city = ResultKey.reader(
                ResolvableType.forClass(Offer.class), "address.city", ResolvableType.forClass(String.class));
        assertThat(city.apply(new Offer(1, OSLO, null, null, null))).isEqualTo("Oslo");
        assertThat(city.apply(new Offer(1, null, null, null, null))).isNull();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "T(Math).abs(#from)",
                "#from[99]",
                "#user.level",
                "#query.checked",
                "#query.checked()",
                "#query.checked + 1 * 1",
                "#from matches #from + '('"
            })
    void aFailureNamesTheMethodAndExpressionButNoValue(String source) {
        KeyExpression key = expressions("search").key(source, false);
        assertThatExceptionOfType(StampedeException.class)
                .isThrownBy(() -> keyOf(key, TARGET, ARGS))
                .withMessageContainingAll("ExpressionTargets.search", "key = \"" + source + "\"")
                .withMessageNotContaining("secret")
                .withNoCause();
    }

    @ParameterizedTest
    @ValueSource(strings = {"#query.broken", "#query.broken()", "#query.broken ?: 1", "#query.broken() ?: 1"})
    void aFailureOfCalledCodeIsDescribedByItsClassAlone(String source) {
        KeyExpression key = expressions("search").key(source, false);

        assertThat(ReadOperation.describe(catchRuntimeException(() -> keyOf(key, TARGET, ARGS))))
                .contains("java.lang.IllegalStateException")
                .doesNotContain("from the getter");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "#id"})
    void aKeyOfOneIdAllocatesNothing(String source) {
        KeyExpression key = expressions("one").key(source, false);
        Object[] args = {123_456L};
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        assertThat(keyOf(key, TARGET, args)).isSameAs(args[0]);
        long before = threads.getCurrentThreadAllocatedBytes();
        for (int i = 0; i < 10_000; i++) {
            keyOf(key, TARGET, args);
        }
        assertThat(threads.getCurrentThreadAllocatedBytes() - before).isLessThan(10_000);
    }
}
