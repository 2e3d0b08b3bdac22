package dev.stampede.behaviour.shapes;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.Coalesced;
import dev.stampede.CoalescedEvict;
import dev.stampede.Each;
import dev.stampede.testing.App;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The kinds of parameter that {@code @Each} can mark. */
class BatchParametersTest {

    static class Names {
        private final List<Long> seen = new ArrayList<>();

        @Coalesced(name = "names", ttl = "1m")
        public Map<Long, String> iterable(@Each Iterable<Long> ids) {
            Map<Long, String> names = new HashMap<>();
            ids.forEach(id -> {
                seen.add(id);
                names.put(id, "n" + id);
            });
            return names;
        }

        @Coalesced(name = "names", ttl = "1m")
        public Map<Long, String> varargs(@Each long... ids) {
            return ids == null
                    ? Map.of(0L, "all")
                    : iterable(Arrays.stream(ids).boxed().toList());
        }

        @Coalesced(name = "names", ttl = "1m")
        public List<Product> array(@Each(resultKey = "id") Long[] ids) {
            seen.addAll(List.of(ids));
            return Stream.of(ids).map(id -> new Product(id, "n" + id)).toList();
        }

        @CoalescedEvict(name = "names")
        public void deleteAllById(@Each Iterable<? extends Long> ids) {
            ids.forEach(id -> seen.add(-id));
        }

        @CoalescedEvict(name = "names")
        public void delete(@Each int... ids) {}

        public List<Long> seen() {
            return seen;
        }
    }

    private final App app = App.with(Names.class).start();
    private final Names names = app.bean(Names.class);

    @AfterEach
    void stop() {
        app.close();
    }

    @Test
    @SuppressWarnings("StreamToIterable") // An iterable that can be read only once is the subject.
    void anIterableIsReadOnlyOnce() {
        names.iterable(Stream.of(1L, 2L)::iterator);
        names.deleteAllById(Stream.of(2L)::iterator);

        assertThat(names.iterable(Stream.of(3L, 2L, 1L)::iterator)).containsOnlyKeys(1L, 2L, 3L);
        assertThat(names.seen()).containsExactly(1L, 2L, -2L, 3L, 2L);
    }

    @Test
    void varargsGetOnlyTheMissingIds() {
        names.varargs(1, 2);
        names.delete(2);

        assertThat(names.varargs(3, 2, 1, 3).keySet()).containsExactly(3L, 2L, 1L);
        assertThat(names.seen()).containsExactly(1L, 2L, 3L, 2L);
    }

    @Test
    void anArrayGetsOnlyTheMissingIds() {
        names.array(new Long[] {1L});

        assertThat(names.array(new Long[] {2L, 1L})).extracting(Product::id).containsExactly(2L, 1L);
        assertThat(names.seen()).containsExactly(1L, 2L);
    }

    @Test
    void nullGoesToTheMethodAsItIs() {
        assertThat(names.varargs((long[]) null)).containsOnlyKeys(0L);
    }
}
