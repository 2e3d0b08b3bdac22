package dev.stampede.behaviour.load;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stampede.Coalesced;
import dev.stampede.StampedeTimeoutException;
import dev.stampede.testing.App;
import dev.stampede.testing.Calls;
import dev.stampede.testing.OneJvm;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class ConcurrentLoadsTest extends OneJvm {

    static class Remote {
        private final AtomicInteger running = new AtomicInteger();
        private final AtomicInteger most = new AtomicInteger();
        private final CompletableFuture<Void> open = new CompletableFuture<>();

        @Coalesced(name = "remote", ttl = "60s", timeout = "60s")
        public CompletableFuture<Long> fetch(long id) {
            most.accumulateAndGet(running.incrementAndGet(), Math::max);
            return open.thenApplyAsync(
                    nothing -> {
                        running.decrementAndGet();
                        return id;
                    },
                    Runnable::run);
        }

        public int most() {
            return most.get();
        }

        public void open() {
            open.complete(null);
        }
    }

    @Test
    void ofTenThousandMissesOnlySoManyLoadAtOnce() {
        try (App limited = App.with(Remote.class)
                .properties("stampede.defaults.max-concurrent-loads=8")
                .start()) {
            Remote remote = limited.bean(Remote.class);

            List<CompletableFuture<Long>> calls =
                    LongStream.range(0, 10_000).mapToObj(remote::fetch).toList();
            limited.awaitWaiters("remote", 10_000 - 8);
            remote.open();

            assertThat(Calls.results(calls))
                    .isEqualTo(LongStream.range(0, 10_000).boxed().toList());
            assertThat(remote.most()).isEqualTo(8);
        }
    }

    @Test
    void theWaitForATurnEndsAtTheTimeoutAndLosesNoPermit() {
        start("ttl=60s max-concurrent-loads=1 timeout=200ms");
        Held load = row.holdNextLoad();
        CompletableFuture<Integer> leader = lead(load);

        assertThatThrownBy(() -> item(2)).isInstanceOf(StampedeTimeoutException.class);
        assertThat(row.loads).hasValue(1);
        load.fail(new IOException());
        assertThatThrownBy(leader::join).hasCauseInstanceOf(IOException.class);

        Held next = row.holdNextLoad();
        CompletableFuture<Integer> nextLeader = lead(next);
        assertThatThrownBy(() -> item(2)).isInstanceOf(StampedeTimeoutException.class);
        next.resume();
        assertThat(nextLeader.join()).isEqualTo(10);
        assertThat(item(2)).isEqualTo(10);
    }
}
