package dev.stampede.behaviour.history;

import dev.stampede.Coalesced;
import dev.stampede.CoalescedEvict;
import dev.stampede.Each;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** The application under test: items that are read in every shape and with every kind of lifetime. */
class Items {

    /** The result of one load of one key. Callers empty the list that they are given. */
    record Item(Reader reader, long id, long version, int load, List<String> notes) {}

    private final Source source;

    Items(Source source) {
        this.source = source;
    }

    @Coalesced(name = "items", ttl = "120s")
    public Item lasting(long id) {
        return source.load(Reader.LASTING, List.of(id)).get(id);
    }

    @Coalesced(name = "items", ttl = "120s")
    public CompletableFuture<Item> lastingAsync(long id) {
        return source.loadAsync(Reader.LASTING_ASYNC, id);
    }

    @Coalesced(name = "items", ttl = "120s")
    public Map<Long, Item> lastingBatch(@Each Collection<Long> ids) {
        return source.load(Reader.LASTING_BATCH, ids);
    }

    @Coalesced(name = "items", ttl = "120s", distributed = false)
    public Item local(long id) {
        return source.load(Reader.LOCAL, List.of(id)).get(id);
    }

    @Coalesced(name = "items", ttl = "250ms", jitter = "30ms")
    public Item brief(long id) {
        return source.load(Reader.BRIEF, List.of(id)).get(id);
    }

    @Coalesced(name = "items", ttl = "250ms", staleIfError = "200ms")
    public Map<Long, Item> briefBatch(@Each Collection<Long> ids) {
        return source.load(Reader.BRIEF_BATCH, ids);
    }

    @Coalesced(name = "items", ttl = "150ms", staleWhileRevalidate = "100ms", staleIfError = "300ms")
    public Item stale(long id) {
        return source.load(Reader.STALE, List.of(id)).get(id);
    }

    @Coalesced(name = "items", ttl = "150ms", staleWhileRevalidate = "100ms")
    public CompletableFuture<Item> staleAsync(long id) {
        return source.loadAsync(Reader.STALE_ASYNC, id);
    }

    @Coalesced(name = "items", ttl = "150ms", jitter = "30ms", staleWhileRevalidate = "100ms")
    public Map<Long, Item> staleBatch(@Each Collection<Long> ids) {
        return source.load(Reader.STALE_BATCH, ids);
    }

    @Coalesced(name = "items", key = "{#id, #locale}", ttl = "120s")
    public Item translated(long id, String locale) {
        return source.load(Reader.LONGER_KEY, List.of(id)).get(id);
    }

    @Coalesced(name = "tagged", ttl = "120s", tags = "'item:' + #result.id")
    public Item tagged(long id) {
        return source.load(Reader.TAGGED, List.of(id)).get(id);
    }

    @CoalescedEvict(name = "items", key = "#id")
    @CoalescedEvict(tags = "'item:' + #id")
    public long write(long id) {
        return source.write(id);
    }

    @CoalescedEvict(name = "items", key = "#id")
    @CoalescedEvict(tags = "'item:' + #id")
    public void writeAndThen(long id, Runnable beforeEviction) {
        source.write(id);
        beforeEviction.run();
    }

    @CoalescedEvict(name = "items", allEntries = true)
    @CoalescedEvict(tags = "#ids.!['item:' + #this]")
    public List<Long> writeAll(List<Long> ids) {
        return ids.stream().map(source::write).toList();
    }
}
