package dev.stampede.value;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ListValue;
import com.google.protobuf.Value;
import dev.stampede.ValueAdapter;
import dev.stampede.value.copy.Snapshot;
import dev.stampede.value.copy.UnshareableException;
import dev.stampede.value.key.Keys;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.data.projection.SpelAwareProxyProjectionFactory;

/** An application's own adapters, which the test resources list as services, and the built-in ones. */
public class AdaptersTest {

    /** Both its JDK field and its being closeable would have it refused. */
    static final class Counter implements AutoCloseable {
        final LongAdder count = new LongAdder();

        @Override
        public void close() {}
    }

    public static final class CounterAdapter implements ValueAdapter<Counter, Long> {
        @Override
        public Class<?> type() {
            return Counter.class;
        }

        @Override
        public Long toSurrogate(Counter counter) {
            return counter.count.sum();
        }

        @Override
        public Counter fromSurrogate(Long sum) {
            if (sum < 0) {
                throw new IllegalArgumentException("secret");
            }
            return counter(sum);
        }
    }

    /** By itself this stays out of Redis. */
    public static final class AddressAdapter implements ValueAdapter<InetSocketAddress, Map.Entry<String, Integer>> {
        @Override
        public Class<?> type() {
            return InetSocketAddress.class;
        }

        @Override
        public Map.Entry<String, Integer> toSurrogate(InetSocketAddress address) {
            return Map.entry(address.getHostString(), address.getPort());
        }

        @Override
        public InetSocketAddress fromSurrogate(Map.Entry<String, Integer> address) {
            return InetSocketAddress.createUnresolved(address.getKey(), address.getValue());
        }

        @Override
        public boolean isImmutable() {
            return true;
        }
    }

    interface Editable {
        String getName();

        void setName(String name);
    }

    interface Priced {
        @org.springframework.beans.factory.annotation.Value("#{@prices.of(target)}")
        String getPrice();
    }

    interface WithPrices {
        List<Priced> getPrices();
    }

    @ParameterizedTest
    @EnumSource
    void eachCallerGetsItsOwnAdaptedValueWithItsAliases(Trips trip) throws Exception {
        Counter counter = counter(5);

        List<Counter> copy = trip.of(List.of(counter, counter));
        counter.count.increment();

        assertThat(copy.get(0).count.sum()).isEqualTo(5);
        assertThat(copy.get(0)).isSameAs(copy.get(1));
        assertThat(Snapshot.objection(Counter.class)).isNull();
    }

    @Test
    void anImmutableAdaptedValueIsSharedAndCrossesRedis() throws Exception {
        InetSocketAddress address = InetSocketAddress.createUnresolved("shop.invalid", 80);

        assertThat(Trips.LOCAL.of(address)).isSameAs(address);
        assertThat(Trips.THROUGH_REDIS.of(address)).isEqualTo(address);
    }

    @Test
    void anAdaptedValueIsAKeyOfItsOwnType() {
        assertThat(Keys.of(counter(5))).isEqualTo(Keys.of(counter(5))).isNotIn(Keys.of(counter(6)), Keys.of(5L));
    }

    @Test
    void aValueWhoseAdapterFailsIsRefusedWithoutItsMessage() {
        assertThatThrownBy(() -> Snapshot.take(counter(-1)))
                .isInstanceOf(UnshareableException.class)
                .hasMessageNotContaining("secret");
    }

    @ParameterizedTest
    @EnumSource
    void aProjectionWithASetterIsPrivateToItsCaller(Trips trip) throws Exception {
        Editable row = new SpelAwareProxyProjectionFactory()
                .createProjection(Editable.class, new HashMap<>(Map.of("name", "a")));

        Editable copy = trip.of(row);
        copy.setName("b");

        assertThat(List.of(row.getName(), copy.getName())).containsExactly("a", "b");
    }

    @ParameterizedTest
    @ValueSource(classes = {Priced.class, WithPrices.class})
    void aProjectionWithAnExpressionAnywhereIsRefused(Class<?> type) {
        assertThatThrownBy(() -> Snapshot.take(new SpelAwareProxyProjectionFactory().createProjection(type, "a")))
                .hasMessageContaining("is a projection with @Value");
    }

    @Test
    void aProtobufMessageIsSharedAndWeighsWhatItTakesOnTheHeap() throws Exception {
        ListValue.Builder list = ListValue.newBuilder();
        IntStream.range(0, 1000).forEach(n -> list.addValues(Value.newBuilder().setBoolValue(true)));
        ListValue message = list.build();

        assertThat(Snapshot.take(message).get()).isSameAs(message);
        assertThat(Snapshot.take(message).weight()).isBetween(32_000L, 80_000L); // A Value takes 32 bytes.
    }

    private static Counter counter(long sum) {
        Counter counter = new Counter();
        counter.count.add(sum);
        return counter;
    }
}
