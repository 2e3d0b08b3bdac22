package dev.stampede.redis.transport;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class IoThreadTest {

    @AutoClose
    private final IoThread io = new IoThread(null);

    @Test
    void theTicksThatKeepEveryDeadlineGoOnAfterAnError() throws InterruptedException {
        CountDownLatch ticks = new CountDownLatch(2);

        io.tickEvery(Duration.ofMillis(1), () -> {
            ticks.countDown();
            if (ticks.getCount() == 1) {
                throw new OutOfMemoryError("on purpose");
            }
        });

        assertThat(ticks.await(20, SECONDS)).isTrue();
    }
}
