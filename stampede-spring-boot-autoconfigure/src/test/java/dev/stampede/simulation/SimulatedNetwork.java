package dev.stampede.simulation;

import static dev.stampede.simulation.VirtualTime.MILLISECOND;
import static dev.stampede.simulation.VirtualTime.SECOND;

import dev.stampede.testing.InMemoryTier;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** One instance's connection. Requests and replies keep their order, as on a socket. Messages need not. */
final class SimulatedNetwork implements InMemoryTier.Network {

    static final long TIMEOUT = 250 * MILLISECOND;

    private final VirtualTime time;
    private final Random random;
    private final double messageLoss;

    /** The longest that a request or a reply takes. */
    private final long latency;

    double requestLoss;
    private boolean cut;
    private int connection;
    private long lastArrival;
    private long lastReply;

    SimulatedNetwork(VirtualTime time, Random random, Weather weather, long latency) {
        this.time = time;
        this.random = random;
        this.latency = latency;
        messageLoss = weather.losesMessages() ? random.nextInt(1, 4) / 3.0 : 0;
    }

    /** Cuts the connection, until the next {@link #reconnect}. */
    void cut() {
        cut = true;
        connection++;
    }

    @Override
    public void reconnect(Runnable connected) {
        cut();
        time.schedule(random.nextLong(50 * MILLISECOND), () -> {
            cut = false;
            connected.run();
        });
    }

    @Override
    public <T> CompletableFuture<T> request(Supplier<T> onServer, Supplier<T> onFailure) {
        if (cut) {
            return CompletableFuture.completedFuture(onFailure.get());
        }
        CompletableFuture<T> reply = new CompletableFuture<>();
        int sentOn = connection;
        Runnable timeOut = () -> time.schedule(TIMEOUT, () -> reply.complete(onFailure.get()));
        lastArrival = Math.max(lastArrival, time.nanoTime() + random.nextLong(latency));
        time.schedule(lastArrival - time.nanoTime(), () -> {
            if (sentOn != connection || random.nextDouble() < requestLoss) {
                timeOut.run();
                return;
            }
            T answer = onServer.get();
            if (random.nextDouble() < requestLoss) {
                timeOut.run();
                return;
            }
            lastReply = Math.max(lastReply, time.nanoTime() + random.nextLong(latency));
            time.schedule(lastReply - time.nanoTime(), () -> reply.complete(answer));
        });
        return reply;
    }

    @Override
    public void deliver(Runnable message) {
        if (!cut && random.nextDouble() >= messageLoss) {
            boolean late = messageLoss > 0 && random.nextInt(4) == 0;
            time.schedule(random.nextLong(late ? 3 * SECOND : latency), message);
        }
    }
}
