package dev.stampede.behaviour.corpus;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.Coalesced;
import dev.stampede.testing.App;
import dev.stampede.testing.RedisServer;
import dev.stampede.testing.UsesRedis;
import java.util.UUID;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What is common is a hit on the instance that loaded it, A, and on one that shares its Redis, B. */
@UsesRedis
class CorpusTest {

    static class Source {
        @Coalesced(key = "#name")
        public Object result(String name, Callable<?> load) throws Exception {
            return load.call();
        }

        @Coalesced
        public UUID ticket(Object argument) {
            return UUID.randomUUID();
        }
    }

    private static RedisServer redis;
    private static App a;
    private static App b;

    @BeforeAll
    static void start() {
        redis = RedisServer.start();
        App.Builder application = App.with(Source.class)
                .redis(redis)
                .properties("stampede.defaults.ttl=1h", "stampede.redis.timeout=20s");
        a = application.start();
        b = application.start();
    }

    @AfterAll
    static void stop() {
        a.close();
        b.close();
        redis.close();
    }

    @ParameterizedTest
    @MethodSource({"dev.stampede.behaviour.corpus.Results#all", "dev.stampede.behaviour.corpus.Results#local"})
    void aResultIsALocalHit(Results.Sample<?> sample) throws Exception {
        assertExactAndPrivateHits(sample, a, "local ");
    }

    @ParameterizedTest
    @MethodSource("dev.stampede.behaviour.corpus.Results#all")
    void aResultIsAHitOnAnotherInstance(Results.Sample<?> sample) throws Exception {
        assertExactAndPrivateHits(sample, b, "remote ");
    }

    @ParameterizedTest
    @MethodSource("dev.stampede.behaviour.corpus.Arguments#all")
    void anArgumentIsAKeyByItsContent(Arguments.Sample sample) {
        UUID ticket = a.bean(Source.class).ticket(sample.make().apply(1));
        a.awaitIdle();
        Object used = sample.make().apply(1);
        // Hashing and printing fill the caches that some classes keep.
        assertThat(used.hashCode() + used.toString()).isNotEmpty();

        assertThat(a.bean(Source.class).ticket(used)).isEqualTo(ticket);
        assertThat(b.bean(Source.class).ticket(sample.make().apply(1))).isEqualTo(ticket);
        assertThat(b.bean(Source.class).ticket(sample.make().apply(2))).isNotEqualTo(ticket);
    }

    @ParameterizedTest
    @MethodSource("dev.stampede.behaviour.corpus.Results#local")
    void aResultThatStaysLocalIsLoadedByEachInstance(Results.Sample<?> sample) throws Exception {
        assertIsLoadedAgain(sample, b);
    }

    @ParameterizedTest
    @MethodSource("dev.stampede.behaviour.corpus.Results#uncached")
    void aResultThatIsNotCachedIsLoadedByEachCaller(Results.Sample<?> sample) throws Exception {
        assertIsLoadedAgain(sample, a);
    }

    @ParameterizedTest
    @MethodSource("dev.stampede.behaviour.corpus.Arguments#withoutKey")
    void anArgumentWithoutAKeyRunsTheMethod(Arguments.Sample sample) {
        Object argument = sample.make().apply(1);

        assertThat(a.bean(Source.class).ticket(argument))
                .isNotEqualTo(a.bean(Source.class).ticket(argument));
    }

    private static void assertIsLoadedAgain(Results.Sample<?> sample, App reader) throws Exception {
        Object first = sample.make().call();
        Object second = sample.make().call();
        assertThat(a.bean(Source.class).result(sample.name(), () -> first)).isSameAs(first);
        a.awaitIdle();

        assertThat(reader.bean(Source.class).result(sample.name(), () -> second))
                .isSameAs(second);
    }

    @SuppressWarnings("unchecked")
    private static <T> void assertExactAndPrivateHits(Results.Sample<T> sample, App reader, String prefix)
            throws Exception {
        Object expected = sample.content().apply(sample.make().call());
        sample.change().accept((T) a.bean(Source.class).result(prefix + sample.name(), sample.make()));
        a.awaitIdle();

        for (int call = 0; call < 2; call++) {
            T hit = (T) reader.bean(Source.class).result(prefix + sample.name(), () -> {
                throw new AssertionError("not a hit");
            });
            assertThat((Object) sample.content().apply(hit)).isEqualTo(expected);
            sample.change().accept(hit);
        }
    }
}
