package dev.stampede.behaviour.history;

import dev.stampede.Coalesced;
import dev.stampede.CoalescedEvict;
import dev.stampede.Each;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** The application under test: one name, read in every shape and with every kind of lifetime. */
class Items {

    /** The result of one load of one key. Callers empty the list that they are given. */
    record Item(Reader reader, long id, long version, int load, List<String> tags) {}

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

    @CoalescedEvict(name = "items")
    public long write(long id) {
        return source.write(id);
    }

    @CoalescedEvict(name = "items", allEntries = true)
    public List<Long> writeAll(List<Long> ids) {
        return ids.stream().map(source::write).toList();
    }

    /** Calls a method of the proxy. Only a batch takes more than one id. */
    static List<Item> read(Items items, Reader reader, List<Long> ids) {
        long id = ids.get(0);
        return switch (reader) {
            case LASTING -> List.of(items.lasting(id));
            case LASTING_ASYNC -> List.of(items.lastingAsync(id).join());
            case LASTING_BATCH -> List.copyOf(items.lastingBatch(ids).values());
            case LOCAL -> List.of(items.local(id));
            case BRIEF -> List.of(items.brief(id));
            case BRIEF_BATCH -> List.copyOf(items.briefBatch(ids).values());
            case STALE -> List.of(items.stale(id));
            case STALE_ASYNC -> List.of(items.staleAsync(id).join());
            case STALE_BATCH -> List.copyOf(items.staleBatch(ids).values());
        };
    }
}
