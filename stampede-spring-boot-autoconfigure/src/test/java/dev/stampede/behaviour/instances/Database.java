package dev.stampede.behaviour.instances;

import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;

/** The prices that all instances load. Each is 10 until it is set. */
final class Database {

    /** Holds one load after it has read its row. */
    static final class Gate {
        private final CompletableFuture<Void> reached = new CompletableFuture<Void>().orTimeout(1, TimeUnit.MINUTES);
        private final CompletableFuture<Void> opened = new CompletableFuture<Void>().orTimeout(1, TimeUnit.MINUTES);
        private volatile boolean fails;

        void awaitLoad() {
            reached.join();
        }

        void open() {
            opened.complete(null);
        }

        void fail() {
            fails = true;
            open();
        }
    }

    static final class Down extends RuntimeException {}

    volatile boolean down;

    private final Map<String, Integer> prices = new ConcurrentHashMap<>();
    private final Map<String, Integer> loads = new ConcurrentHashMap<>();
    private final Queue<Gate> gates = new ConcurrentLinkedQueue<>();

    void set(String id, int price) {
        prices.put(id, price);
    }

    int loads(String id) {
        return loads.getOrDefault(id, 0);
    }

    /** Returns the gate of the next load that has none yet. */
    Gate hold() {
        Gate gate = new Gate();
        gates.add(gate);
        return gate;
    }

    int load(String id) {
        loads.merge(id, 1, Integer::sum);
        int price = prices.getOrDefault(id, 10);
        Gate gate = gates.poll();
        if (gate != null) {
            gate.reached.complete(null);
            gate.opened.join();
        }
        if (down || (gate != null && gate.fails)) {
            throw new Down();
        }
        return price;
    }
}
