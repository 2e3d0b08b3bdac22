package dev.stampede.value;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.value.copy.Snapshot;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class EntitiesTest {

    @Entity
    static class Row {
        @Id
        long id;
    }

    record Page(List<?> content) {}

    @Test
    void aSnapshotKnowsWhetherItHoldsAnEntityAtAnyDepth() throws Exception {
        for (Object value : List.of(new Row(), Optional.of(new Page(List.of(new Row()))))) {
            assertThat(Snapshot.take(value).holdsEntity()).isTrue();
            assertThat(Snapshot.sharing(value).holdsEntity()).isTrue();
        }
        for (Object value : List.of("text", new Page(List.of("text")))) {
            assertThat(Snapshot.take(value).holdsEntity()).isFalse();
            assertThat(Snapshot.sharing(value).holdsEntity()).isFalse();
        }
    }
}
