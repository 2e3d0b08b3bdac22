package dev.stampede.sample.herd;

import dev.stampede.Stampede;
import dev.stampede.sample.shop.Shop;
import dev.stampede.sample.shop.ShopRepository;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.springframework.stereotype.Component;

/** Releases a herd at the bare trending query, then another at the coalesced method. One run goes at a time. */
@Component
final class Experiment {

    private final ShopRepository repository;
    private final Shop shop;
    private final Stampede stampede;
    private final UUID instance = UUID.randomUUID();

    // The latest run, guarded by this.
    private final List<Call> unprotected = new ArrayList<>();
    private final List<Call> coalesced = new ArrayList<>();
    private int size;
    private boolean running;

    Experiment(ShopRepository repository, Shop shop, Stampede stampede) {
        this.repository = repository;
        this.shop = shop;
        this.stampede = stampede;
    }

    /** Starts a run in the background, or returns false if one is under way. */
    synchronized boolean start(int callers) {
        if (running) {
            return false;
        }
        running = true;
        size = callers;
        unprotected.clear();
        coalesced.clear();
        Thread thread = new Thread(() -> run(callers), "herd");
        thread.setDaemon(true);
        thread.start();
        return true;
    }

    synchronized Run latest() {
        return new Run(instance, running, size, List.copyOf(unprotected), List.copyOf(coalesced));
    }

    private void run(int callers) {
        try {
            // Unmeasured, so that the first herd does not pay for a cold JIT compiler.
            release(1, repository::trending, new ArrayList<>());
            release(callers, repository::trending, unprotected);
            stampede.evictAll("trending");
            release(callers, shop::trending, coalesced);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } finally {
            synchronized (this) {
                running = false;
            }
        }
    }

    private void release(int callers, Runnable target, List<Call> calls) throws InterruptedException {
        var releasedAt = new CompletableFuture<Long>();
        List<Caller> herd = Stream.generate(() -> new Caller(releasedAt, target, call -> add(calls, call)))
                .limit(callers)
                .toList();
        herd.forEach(Thread::start);
        releasedAt.complete(System.nanoTime());
        for (Caller caller : herd) {
            caller.join();
        }
    }

    private synchronized void add(List<Call> calls, Call call) {
        calls.add(call);
    }
}
