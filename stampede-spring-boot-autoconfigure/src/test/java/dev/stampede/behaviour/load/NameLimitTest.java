package dev.stampede.behaviour.load;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stampede.CacheHandle;
import dev.stampede.StampedeException;
import dev.stampede.testing.App;
import java.time.Duration;
import java.util.function.IntFunction;
import org.junit.jupiter.api.Test;

/** Each name takes memory outside {@code max-memory}, so those that code makes at run time are limited. */
class NameLimitTest {

    @Test
    void pastAThousandNewNamesAnotherIsRefusedAndTheOthersGoOnWorking() {
        try (App app = App.with().start()) {
            IntFunction<CacheHandle<Long, String>> handle = number -> app.stampede()
                    .handle("tenant-" + number, Long.class, String.class)
                    .ttl(Duration.ofHours(1))
                    .build();
            for (int number = 0; number < 1000; number++) {
                handle.apply(number).get(1L, id -> "first");
            }

            assertThatThrownBy(() -> handle.apply(1000))
                    .isInstanceOf(StampedeException.class)
                    .hasMessageContaining("1000 cache names");
            assertThat(handle.apply(0).get(1L, id -> "second")).isEqualTo("first");
        }
    }
}
