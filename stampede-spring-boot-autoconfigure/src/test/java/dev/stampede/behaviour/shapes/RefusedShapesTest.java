package dev.stampede.behaviour.shapes;

import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.stampede.Coalesced;
import dev.stampede.CoalescedEvict;
import dev.stampede.Each;
import dev.stampede.testing.App;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Flow;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.reactivestreams.Publisher;
import org.springframework.http.ResponseEntity;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

class RefusedShapesTest {

    static class Returns<T> {
        @Coalesced
        public T load() {
            return null;
        }
    }

    static class Evicts<T> {
        @CoalescedEvict(name = "other", allEntries = true)
        public T load() {
            return null;
        }
    }

    static class Batch<T> {
        @Coalesced
        public T load(@Each List<Long> ids) {
            return null;
        }
    }

    static class ListBatch<T> {
        @Coalesced
        public T load(@Each(resultKey = "id") List<Long> ids) {
            return null;
        }
    }

    static class QueueOfIds {
        @Coalesced
        public Map<Long, String> load(@Each Queue<Long> ids) {
            return Map.of();
        }
    }

    static class TwoLists {
        @Coalesced
        public Map<Long, String> load(@Each List<Long> ids, @Each List<Long> more) {
            return Map.of();
        }
    }

    static Stream<Arguments> mistakes() {
        class PlainFuture extends Returns<Future<String>> {}
        class AnyPublisher extends Returns<Publisher<String>> {}
        class JdkPublisher extends Returns<Flow.Publisher<String>> {}
        class EmptyMono extends Returns<Mono<Void>> {}
        class EmptyFuture extends Returns<CompletableFuture<Void>> {}
        class MonoInFuture extends Returns<CompletableFuture<Mono<String>>> {}
        class FluxInEntity extends Returns<Mono<ResponseEntity<Flux<String>>>> {}
        class FluxOfStreams extends Returns<Flux<Stream<String>>> {}
        class EvictorsFuture extends Evicts<Future<String>> {}
        class EvictorsPublisher extends Evicts<Publisher<String>> {}
        class ListWithoutKey extends Batch<List<Product>> {}
        class FluxWithoutKey extends Batch<Flux<Product>> {}
        class SortedResult extends Batch<TreeMap<Long, String>> {}
        class OtherIds extends Batch<Map<String, String>> {}
        class NarrowerIds extends Batch<Mono<Map<Integer, String>>> {}
        class MapWithKey extends ListBatch<Map<Long, Product>> {}
        class SetResult extends ListBatch<Set<Product>> {}
        class NoSuchProperty extends ListBatch<List<String>> {}
        return Stream.of(
                arguments(PlainFuture.class, "cannot tell when that ends"),
                arguments(AnyPublisher.class, "cannot tell when that ends"),
                arguments(JdkPublisher.class, "cannot tell when that ends"),
                arguments(EmptyMono.class, "no value to share"),
                arguments(EmptyFuture.class, "no value to share"),
                arguments(MonoInFuture.class, "Mono is live"),
                arguments(FluxInEntity.class, "Flux is live"),
                arguments(FluxOfStreams.class, "Stream is live"),
                arguments(EvictorsFuture.class, "cannot tell when that ends"),
                arguments(EvictorsPublisher.class, "cannot tell when that ends"),
                arguments(ListWithoutKey.class, "@Each(resultKey = \"id\")"),
                arguments(FluxWithoutKey.class, "@Each(resultKey = \"id\")"),
                arguments(SortedResult.class, "Return a Map by id"),
                arguments(OtherIds.class, "ids of java.lang.Long"),
                arguments(NarrowerIds.class, "ids of java.lang.Long"),
                arguments(MapWithKey.class, "remove resultKey"),
                arguments(SetResult.class, "Return a List"),
                arguments(NoSuchProperty.class, "resultKey"),
                arguments(QueueOfIds.class, "Declare it as a List, a Set, a Collection, an Iterable or an array"),
                arguments(TwoLists.class, "Keep @Each on one"));
    }

    @ParameterizedTest
    @MethodSource("mistakes")
    void startUpFailsWithTheMethodAndTheReason(Class<?> bean, String reason) {
        App.Builder app = App.with(bean).properties("stampede.caches.other.evict-only=true");

        assertThatThrownBy(app::start).rootCause().hasMessageContainingAll(".load(", reason);
    }
}
