package dev.stampede.value;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.ImmutableMultiset;
import com.google.protobuf.DescriptorProtos;
import com.google.protobuf.DescriptorProtos.FileDescriptorProto;
import com.sun.management.ThreadMXBean;
import dev.stampede.value.codec.CodecException;
import dev.stampede.value.copy.Snapshot;
import dev.stampede.value.key.Keys;
import java.lang.management.ManagementFactory;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The memory that a value takes, to keep and to walk. */
class LargeValuesTest {

    record Row(int id, Object shared) {}

    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

    @ParameterizedTest
    @ValueSource(strings = {"Stream.toList", "HashMap", "HashSet"})
    void rowsThatShareOneCollectionTakeLinearMemory(String kind) throws Exception {
        allocatedFor(kind, 100);

        // Ten times the size would take a hundred times the memory if each row read the collection.
        assertThat(allocatedFor(kind, 8000)).isLessThan(30 * allocatedFor(kind, 800));
    }

    @Test
    void aValueThatUnfoldsBeyondTheDecodersLimitStaysLocal() {
        List<Row> rows = rows(Collections.nCopies(100_000, null).stream().toList(), 8000);

        assertThatThrownBy(() -> Trips.THROUGH_REDIS.of(rows))
                .isInstanceOf(CodecException.class)
                .hasMessageContaining("more than 1000 objects for each stored byte");
    }

    @Test
    void aMultisetIsRefusedWithoutListingItsElements() {
        Object multiset = ImmutableMultiset.builder().addCopies("a", 20_000_000).build();
        assertThatThrownBy(() -> Snapshot.take(ImmutableMultiset.of("a"))).hasMessageContaining("Guava");
        long before = THREADS.getCurrentThreadAllocatedBytes();

        assertThatThrownBy(() -> Snapshot.take(multiset)).hasMessageContaining("Return a List, a Set or a Map");
        assertThatThrownBy(() -> Keys.of(multiset)).hasMessageContaining("64 MB");

        assertThat(THREADS.getCurrentThreadAllocatedBytes() - before).isLessThan(20_000_000);
    }

    @ParameterizedTest
    @CsvSource({"9, false, true", "9, true, true", "9, true, false", "200, true, true", "200, true, false"})
    void theWeightOfDecimalsIsWithinAFactorOfTwo(int digits, boolean inflated, boolean printed) throws Exception {
        BigInteger first = BigInteger.TEN.pow(digits - 1);
        List<BigDecimal> decimals = IntStream.range(0, 200_000)
                .mapToObj(n -> first.add(BigInteger.valueOf(n)))
                .map(number -> inflated ? new BigDecimal(number, 2) : BigDecimal.valueOf(number.longValue(), 2))
                .collect(Collectors.toCollection(ArrayList::new));
        long weight = Snapshot.sharing(decimals).weight();
        if (printed) {
            assertThat(decimals).allMatch(number -> !number.toString().isEmpty());
        }

        long withThem = heapInUse();
        decimals.clear();

        assertThat(withThem - heapInUse()).isBetween(weight / 2, weight * 2);
    }

    /** A schema is a message like most: nested rows of a few numbers, enums and short texts. */
    @Test
    void theWeightOfAnOrdinaryProtobufMessageIsWithinAFactorOfTwo() throws Exception {
        byte[] schema = DescriptorProtos.getDescriptor().toProto().toByteArray();
        List<FileDescriptorProto> messages = new ArrayList<>();
        for (int i = 0; i < 500; i++) {
            messages.add(FileDescriptorProto.parseFrom(schema));
        }
        long weight = Snapshot.sharing(messages).weight();

        long withThem = heapInUse();
        messages.clear();

        assertThat(withThem - heapInUse()).isBetween(weight / 2, weight * 2);
    }

    private static long allocatedFor(String kind, int size) throws Exception {
        List<Long> ids = LongStream.range(0, size / 4).boxed().toList();
        Object shared = switch (kind) {
            case "HashMap" -> ids.stream().collect(Collectors.toMap(id -> id, id -> "a"));
            case "HashSet" -> new HashSet<>(ids);
            default -> ids;
        };
        List<Row> rows = rows(shared, size);
        long before = THREADS.getCurrentThreadAllocatedBytes();
        List<Row> copy = Trips.THROUGH_REDIS.of(rows);
        assertThat(Snapshot.sharing(rows).weight()).isPositive();
        long allocated = THREADS.getCurrentThreadAllocatedBytes() - before;
        assertThat(copy.get(0).shared())
                .isEqualTo(shared)
                .isSameAs(copy.get(size - 1).shared());
        return allocated;
    }

    private static List<Row> rows(Object shared, int size) {
        return IntStream.range(0, size).mapToObj(id -> new Row(id, shared)).toList();
    }

    private static long heapInUse() {
        // The serial collector leaves some garbage in place in three of four collections.
        return LongStream.range(0, 4).map(round -> heapAfterCollection()).min().orElseThrow();
    }

    private static long heapAfterCollection() {
        System.gc();
        return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
    }
}
