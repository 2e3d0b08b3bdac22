package dev.stampede.behaviour.lifetimes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stampede.Coalesced;
import dev.stampede.testing.Calls;
import dev.stampede.testing.OneJvm;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class RefreshTest extends OneJvm {

    @Test
    void oneCallerRefreshesAheadWhileTheRestKeepHitting() {
        start("ttl=60s");
        row.loadTime = Duration.ofSeconds(1);
        item();
        row.value = 12;
        advanceMillis(56_999);
        assertThat(item()).isEqualTo(10);
        assertThat(row.loads).hasValue(1);

        advanceMillis(1);
        Held load = row.holdNextLoad();
        CompletableFuture<Integer> refresher = lead(load);
        assertThat(item()).isEqualTo(10);
        load.resume();

        assertThat(refresher.join()).isEqualTo(12);
        assertThat(item()).isEqualTo(12);
        assertThat(row.loads).hasValue(2);
        assertThat(app.calls("items", "hit")).isEqualTo(3);
    }

    @Test
    void refreshAheadTakesATenthOfTheTtlAtMost() {
        start("ttl=60s");
        row.loadTime = Duration.ofSeconds(20);
        item();
        row.value = 12;

        advanceMillis(53_999);
        assertThat(item()).isEqualTo(10);
        advanceMillis(1);
        assertThat(item()).isEqualTo(12);
    }

    @Test
    void aFailedRefreshAheadGivesTheOldValueOnlyWhileItIsFresh() {
        start("ttl=60s");
        row.loadTime = Duration.ofSeconds(1);
        item();
        row.failure = new IOException();

        advanceMillis(57_000);
        assertThat(item()).isEqualTo(10);
        assertThat(item()).isEqualTo(10);
        assertThat(row.loads)
                .as("the second call finds the refresh backing off")
                .hasValue(2);

        advanceMillis(1500);
        assertThatThrownBy(this::item).as("the entry expires during this load").isInstanceOf(IOException.class);
    }

    @Test
    void refreshReloadsNowWhileOthersKeepTheOldValue() {
        start("ttl=60s");
        item();
        row.value = 12;
        Held load = row.holdNextLoad();
        CompletableFuture<Integer> refresher = Calls.async(() -> app.stampede().refresh(this::item));
        load.awaitThread();

        assertThat(item()).isEqualTo(10);
        load.resume();

        assertThat(refresher.join()).isEqualTo(12);
        assertThat(item()).isEqualTo(12);
        assertThat(row.loads).hasValue(2);
    }

    @Test
    void aFailedRefreshThrowsAndLeavesTheOldValueToItsOwnDeadlines() {
        start("ttl=60s stale-if-error=60s");
        item();
        row.failure = new IOException();

        assertThatThrownBy(() -> app.stampede().refresh(this::item)).isInstanceOf(IOException.class);

        advanceMillis(30_000);
        assertThat(item()).isEqualTo(10);
        assertThat(row.loads).hasValue(2);
    }

    static class Pages {
        private final Items items;

        Pages(Items items) {
            this.items = items;
        }

        @Coalesced(ttl = "60s")
        public String page() {
            try {
                return "page " + items.item(1) + " " + System.nanoTime();
            } catch (Throwable failure) {
                throw new IllegalStateException(failure);
            }
        }
    }

    @Test
    void refreshDoesNotReloadWhatTheLoadItselfCalls() {
        start("ttl=60s", Pages.class);
        Pages pages = app.bean(Pages.class);
        String first = pages.page();

        assertThat(app.stampede().refresh(pages::page)).isNotEqualTo(first).isEqualTo(pages.page());
        assertThat(row.loads).hasValue(1);
    }
}
