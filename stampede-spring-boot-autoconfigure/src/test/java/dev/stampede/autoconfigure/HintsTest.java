package dev.stampede.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.springframework.aot.hint.predicate.RuntimeHintsPredicates.reflection;
import static org.springframework.aot.hint.predicate.RuntimeHintsPredicates.resource;

import dev.stampede.CacheHandle;
import dev.stampede.Coalesced;
import dev.stampede.CoalescedEvict;
import dev.stampede.Stampede;
import dev.stampede.spring.settings.CacheSettings;
import java.io.IOException;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.aot.generate.DefaultGenerationContext;
import org.springframework.aot.generate.InMemoryGeneratedFiles;
import org.springframework.aot.generate.NameGenerator;
import org.springframework.aot.hint.MemberCategory;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.boot.data.redis.autoconfigure.DataRedisConnectionDetails;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.aot.ApplicationContextAotGenerator;
import org.springframework.core.io.support.PathMatchingResourcePatternResolver;
import org.springframework.javapoet.ClassName;
import org.springframework.util.LinkedCaseInsensitiveMap;

/** The hints that Spring's own AOT processing gathers for an application. */
class HintsTest {

    private static final RuntimeHints HINTS = process();

    record Query(String text) {}

    record Change(long id) {}

    record Sku(String code) {}

    record Stock(int count) {}

    static class Line {
        Price[] prices;
        Line next;
    }

    record Inherited(int id) {}

    record Unrelated(int id) {}

    sealed interface Price permits Net {}

    record Net(long cents) implements Price {}

    static class Document<T extends Comparable<T>> {
        T version;
        Inherited inherited;
    }

    static class Order extends Document<String> {
        final Map<String, List<Line>> lines = Map.of();
        final Tags tags = new Tags();
    }

    record Tag(String name) {}

    static class Tags extends ArrayList<Tag> {}

    interface Source<T> {
        @Coalesced
        Optional<T> find(Query query);
    }

    static class Orders implements Source<Order> {
        final CacheHandle<Sku, List<Stock>> stock = null;

        @Override
        public Optional<Order> find(Query query) {
            return Optional.empty();
        }

        @CoalescedEvict(name = "orders.find", allEntries = true)
        public void apply(Change change) {}

        public Unrelated other(Stampede stampede) {
            return new Unrelated(1);
        }
    }

    private static RuntimeHints process() {
        var generation = new DefaultGenerationContext(
                new NameGenerator(ClassName.get("com.example", "Shop")), new InMemoryGeneratedFiles());
        try (var context = new AnnotationConfigApplicationContext()) {
            context.registerBean("orders", Orders.class);
            context.register(StampedeAutoConfiguration.class);
            new ApplicationContextAotGenerator().processAheadOfTime(context, generation);
        }
        return generation.getRuntimeHints();
    }

    @ParameterizedTest
    @ValueSource(
            classes = {
                Query.class,
                Change.class,
                Sku.class,
                Stock.class,
                Order.class,
                Document.class,
                Inherited.class,
                Line.class,
                Net.class,
                Tag.class,
                LinkedCaseInsensitiveMap.class,
                StampedeProperties.class,
                StampedeProperties.Redis.class,
                CacheSettings.class
            })
    void keysValuesAndPropertiesCanBeReadAndBuilt(Class<?> type) {
        assertThat(reflection()
                        .onType(type)
                        .withMemberCategories(
                                MemberCategory.INVOKE_DECLARED_CONSTRUCTORS, MemberCategory.INVOKE_PUBLIC_METHODS))
                .accepts(HINTS);
        assertThat(type.getDeclaredFields())
                .filteredOn(field -> !Modifier.isStatic(field.getModifiers()))
                .isNotEmpty()
                .allMatch(field -> reflection().onFieldAccess(field).test(HINTS));
    }

    @Test
    void annotatedMethodsAreRegisteredAndTheTypesOfOthersAreNot() {
        assertThat(reflection().onMethodInvocation(Orders.class, "apply")).accepts(HINTS);
        assertThat(reflection().onType(Unrelated.class)).rejects(HINTS);
    }

    @Test
    void theRedisTierCanReadItsScriptsAndBootsConnectionDetails() throws IOException {
        assertThat(new PathMatchingResourcePatternResolver().getResources("classpath*:dev/stampede/redis/*.lua"))
                .isNotEmpty()
                .allMatch(script -> resource()
                        .forResource("dev/stampede/redis/" + script.getFilename())
                        .test(HINTS));
        assertThat(reflection().onMethodInvocation(DataRedisConnectionDetails.Standalone.class, "getHost"))
                .accepts(HINTS);
    }
}
