package dev.stampede.behaviour.history;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.stampede.behaviour.history.Items.Item;
import dev.stampede.testing.App;
import java.util.List;

/** The methods of {@link Items} and {@link Pages}, with the lifetimes that they declare, in nanoseconds. */
enum Reader {
    LASTING(120_000, 0, 0, 0),
    LASTING_ASYNC(120_000, 0, 0, 0),
    LASTING_BATCH(120_000, 0, 0, 0),
    LONGER_KEY(120_000, 0, 0, 0),
    TAGGED(120_000, 0, 0, 0),
    NESTED(120_000, 0, 0, 0),
    NESTED_TAGGED(120_000, 0, 0, 0),
    LOCAL(120_000, 0, 0, 0),
    BRIEF(250, 30, 0, 0),
    BRIEF_BATCH(250, 0, 0, 200),
    STALE(150, 0, 100, 300),
    STALE_ASYNC(150, 0, 100, 0),
    STALE_BATCH(150, 30, 100, 0);

    final long ttl;
    final long jitter;
    final long staleWhileRevalidate;
    final long staleIfError;

    Reader(long ttl, long jitter, long staleWhileRevalidate, long staleIfError) {
        this.ttl = MILLISECONDS.toNanos(ttl);
        this.jitter = MILLISECONDS.toNanos(jitter);
        this.staleWhileRevalidate = MILLISECONDS.toNanos(staleWhileRevalidate);
        this.staleIfError = MILLISECONDS.toNanos(staleIfError);
    }

    /** Calls the method on an instance. Only a batch takes more than one id. */
    List<Item> read(App app, List<Long> ids) {
        Items items = app.bean(Items.class);
        long id = ids.get(0);
        return switch (this) {
            case LASTING -> List.of(items.lasting(id));
            case LASTING_ASYNC -> List.of(items.lastingAsync(id).join());
            case LASTING_BATCH -> List.copyOf(items.lastingBatch(ids).values());
            case LONGER_KEY -> List.of(items.translated(id, "fr"));
            case TAGGED -> List.of(items.tagged(id));
            case NESTED -> List.of(app.bean(Pages.class).nested(id));
            case NESTED_TAGGED -> List.of(app.bean(Pages.class).nestedTagged(id));
            case LOCAL -> List.of(items.local(id));
            case BRIEF -> List.of(items.brief(id));
            case BRIEF_BATCH -> List.copyOf(items.briefBatch(ids).values());
            case STALE -> List.of(items.stale(id));
            case STALE_ASYNC -> List.of(items.staleAsync(id).join());
            case STALE_BATCH -> List.copyOf(items.staleBatch(ids).values());
        };
    }

    /** Returns the reader that this one builds its result from, or null if it reads the database. */
    Reader part() {
        return switch (this) {
            case NESTED -> LASTING;
            case NESTED_TAGGED -> TAGGED;
            default -> null;
        };
    }

    boolean isBatch() {
        return name().endsWith("BATCH");
    }

    /** Returns whether its entries outlive an episode, so that only an eviction ends them. */
    boolean lasts() {
        return ttl == LASTING.ttl;
    }
}
