package dev.stampede.behaviour.load;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.Coalesced;
import dev.stampede.testing.App;
import dev.stampede.testing.Calls;
import java.io.InputStream;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class UnshareableHerdTest {

    static class Streams {

        @Coalesced(name = "streams", key = "#id", ttl = "1m")
        public Object open(long id, Callable<Object> load) throws Exception {
            return load.call();
        }
    }

    @Test
    void onceAResultIsKnownToBeUnshareableAHerdRunsAtOnceUntilOneCanBeShared() throws Exception {
        try (App app = App.with(Streams.class).start()) {
            Streams streams = app.bean(Streams.class);
            streams.open(1, InputStream::nullInputStream);

            CyclicBarrier allRunning = new CyclicBarrier(20);
            Calls.results(Calls.herd(20, caller -> {
                try {
                    return streams.open(
                            1, () -> List.of(allRunning.await(20, TimeUnit.SECONDS), InputStream.nullInputStream()));
                } catch (Exception e) {
                    throw new IllegalStateException(e);
                }
            }));
            assertThat(app.calls("streams", "bypass")).isEqualTo(20);

            streams.open(1, () -> "plain");
            assertThat(streams.open(1, () -> "other")).isEqualTo("plain");
        }
    }
}
