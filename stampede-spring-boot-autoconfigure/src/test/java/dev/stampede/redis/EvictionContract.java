package dev.stampede.redis;

import static dev.stampede.redis.Instance.MINUTE;
import static dev.stampede.redis.Instance.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.core.invalidation.Eviction;
import dev.stampede.core.remote.LogCursor;
import dev.stampede.core.remote.LogPage;
import dev.stampede.core.remote.LogView;
import dev.stampede.core.remote.RemoteRegion.AcquireResult;
import dev.stampede.core.remote.RemoteRegion.Ask;
import dev.stampede.core.remote.RemoteRegion.Lease;
import dev.stampede.core.remote.RemoteRegion.Loaded;
import dev.stampede.core.remote.RemoteRegion.StoreResult;
import dev.stampede.core.remote.RemoteTier.Urgency;
import dev.stampede.value.copy.Snapshot;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What an eviction does to values and leases, and how the log keeps it. */
abstract class EvictionContract extends LeaseContract {

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anEvictionVoidsValuesAndRunningLoadsAndReachesEveryInstance(boolean all) {
        long stored = b.store("k", "old");
        Lease running = b.sharedLease("k");
        Lease outrun = b.sharedLease("k");

        a.apply(List.of(all ? Eviction.ofName("products") : Eviction.ofKey("products", "k")));

        assertThat(b.findsVersion("k", stored)).isFalse();
        assertThat(b.complete(running, "old")).isEqualTo(StoreResult.VOIDED);
        AcquireResult.Leased next = (AcquireResult.Leased) a.acquire("k");
        assertThat(next.value()).isNull();
        assertThat(b.complete(outrun, "old")).isEqualTo(StoreResult.VOIDED);
        b.findsBusy("k");
        a.complete(next.lease(), "new");
        assertThat(b.findsVersion("k", stored)).isFalse();
        assertThat(b.read("k")).isEqualTo("new");

        b.awaitMessage(all ? "evicted all" : "evicted k");
        a.awaitMessage(all ? "evicted all" : "evicted k");
        a.awaitMessage("freed k");
        assertThat(a.heard).isEmpty();
    }

    @Test
    void aBatchIsAnsweredInOrder() {
        List<String> digests = IntStream.range(0, 1200).mapToObj(i -> "k" + i).toList();
        List<Ask> asks = digests.stream().map(Instance::ask).toList();
        List<AcquireResult> leased = a.entries.acquire(asks).join();
        List<Loaded> loads = IntStream.range(0, digests.size())
                .mapToObj(i -> new Loaded(
                        ((AcquireResult.Leased) leased.get(i)).lease(),
                        Snapshot.sharing(digests.get(i)),
                        Instance.ORIGIN,
                        a.freshFor(MINUTE)))
                .toList();

        assertThat(a.entries.complete(loads).join()).hasSameSizeAs(digests).containsOnly(StoreResult.PUBLISHED);
        assertThat(b.entries.acquire(asks).join())
                .map(answer ->
                        ((AcquireResult.Found) answer).value().decoder().get().get())
                .isEqualTo(digests);

        a.evict(digests);
        eventually().until(() -> b.heard.size() == digests.size());
        assertThat(b.entries.acquire(asks).join()).hasOnlyElementsOfType(AcquireResult.Leased.class);
    }

    @Test
    void aFlushIsAMissWithOneLoad() {
        long version = a.store("k", "old");
        Lease running = b.sharedLease("k");

        flush();

        assertThat(b.complete(running, "old")).isEqualTo(StoreResult.VOIDED);
        herd(List.of(a, b), "k");
        assertThat(a.findsVersion("k", version)).isFalse();
    }

    @Test
    void theLogGivesEveryReaderTheRecordsThatItsMessagesHeld() {
        LogCursor start = a.readLog(0, 10).end();
        List<Eviction> evictions = List.of(
                Eviction.ofKey("products", "a b"),
                Eviction.ofKey("products", "k"),
                Eviction.ofName("é:%"),
                Eviction.ofKey(Eviction.TAGS, "k"),
                new Eviction(Eviction.Kind.REFRESH, "products", "k"));
        List<LogPage> appended = a.apply(evictions);

        LogView view = b.readLog(start.sequence(), 10);
        assertThat(view.page().after()).isEqualTo(start);
        assertThat(view.page().items())
                .isEqualTo(
                        appended.stream().flatMap(page -> page.items().stream()).toList())
                .map(LogPage.Item::eviction)
                .isEqualTo(evictions);
        assertThat(view.page().items())
                .map(item -> item.cursor().position())
                .isSorted()
                .doesNotHaveDuplicates();
        assertThat(view.end()).isEqualTo(view.page().end());
        assertThat(b.readLog(start.sequence() + 1, 2).page())
                .isEqualTo(new LogPage(
                        view.page().items().get(0).cursor(), view.page().items().subList(1, 3)));
        eventually().untilAsserted(() -> assertThat(b.pages).containsExactlyElementsOf(appended));
    }

    @Test
    void theLogKeepsItsLatestRecordsAndSaysWhereItBegins() {
        LogCursor start = a.readLog(0, 1).end();
        List<LogPage> pages = a.evict(
                IntStream.range(0, Instance.LOG_SIZE + 5).mapToObj(i -> "k" + i).toList());

        LogView view = b.readLog(start.sequence(), 1);
        assertThat(view.page()).isNull();
        assertThat(view.floor()).isEqualTo(pages.get(0).items().get(4).cursor());
        assertThat(b.readLog(view.floor().sequence(), 1).page())
                .isEqualTo(new LogPage(view.floor(), pages.get(0).items().subList(5, 6)));
        assertThat(b.readLog(start.sequence(), 6).page())
                .isEqualTo(new LogPage(view.floor(), pages.get(0).items().subList(5, 6)));
        assertThat(b.readLog(view.end().sequence() + 1, 1).page()).isNull();
    }

    @Test
    void aFlushedLogBeginsAfterEveryEarlierRecord() {
        LogCursor old = a.evict(List.of("k")).get(0).end();
        flush();
        assertThat(b.readLog(old.sequence(), 1).floor().sequence()).isGreaterThan(old.sequence());
    }

    @Test
    void aRecordComesAfterAPositionThatTheLogHasLost() {
        long lost = a.readLog(0, 1).end().position() + 3_600_000_000L;
        LogPage page = a.tier.evict(List.of(), List.of(Eviction.ofName("products")), lost, Urgency.BACKGROUND)
                .join()
                .records()
                .get(0);
        assertThat(page.end().position()).isGreaterThan(lost);
        assertThat(b.evict(List.of("k")).get(0).end().position())
                .isGreaterThan(page.end().position());
    }

    @Test
    void anAnnouncementReachesOnlyTheOthers() {
        a.tier.announce(List.of(Eviction.ofKey("products", "k"), Eviction.ofName("products")));
        b.awaitMessage("announced k");
        b.awaitMessage("announced all");
        b.evict("later");
        a.awaitMessage("evicted later");
        assertThat(a.heard).isEmpty();
    }
}
