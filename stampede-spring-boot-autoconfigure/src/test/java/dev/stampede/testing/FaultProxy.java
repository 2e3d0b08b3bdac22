package dev.stampede.testing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.UnaryOperator;
import org.awaitility.Awaitility;
import org.springframework.data.redis.connection.RedisStandaloneConfiguration;

/** A TCP proxy in front of a {@link RedisServer}. Its faults last until {@link #heal}. */
public final class FaultProxy implements RedisEndpoint {

    public enum Direction {
        REQUESTS,
        REPLIES
    }

    private final RedisServer target;
    private final ServerSocket listener;
    private final Set<Pipe> pipes = ConcurrentHashMap.newKeySet();
    private final AtomicInteger roundTrips = new AtomicInteger();

    // Guarded by this.
    private final Map<Direction, Duration> delays = new EnumMap<>(Direction.class);
    private final Set<Direction> held = EnumSet.noneOf(Direction.class);
    private final Set<Direction> dropped = EnumSet.noneOf(Direction.class);
    private boolean subscriptionsDropped;
    private boolean refusing;
    private volatile UnaryOperator<String> rewrite;
    private Duration handshakeDelay = Duration.ZERO;

    private FaultProxy(RedisServer target) throws IOException {
        this.target = target;
        this.listener = new ServerSocket(0, 128, InetAddress.getLoopbackAddress());
        spawn(this::accept);
    }

    public static FaultProxy to(RedisServer target) {
        try {
            return new FaultProxy(target);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public int port() {
        return listener.getLocalPort();
    }

    @Override
    public Map<String, String> properties() {
        return Map.of("spring.data.redis.host", HOST, "spring.data.redis.port", String.valueOf(port()));
    }

    @Override
    public RedisStandaloneConfiguration configuration() {
        return new RedisStandaloneConfiguration(HOST, port());
    }

    /** Delivers the bytes this long after they arrive, however many are under way. */
    public synchronized void delay(Direction direction, Duration delay) {
        delays.put(direction, delay);
    }

    /** Delays the first reply on each new connection. */
    public synchronized void delayHandshakes(Duration delay) {
        handshakeDelay = delay;
    }

    /** Rewrites each piece of a reply as it arrives, as text of one character for each byte. */
    public void rewriteReplies(UnaryOperator<String> how) {
        rewrite = how;
    }

    /** Keeps the bytes back, and delivers them on {@link #heal}. */
    public synchronized void hold(Direction direction) {
        held.add(direction);
    }

    /** Discards the bytes. TCP leaves no gaps, so a connection that lost some stays silent in that direction. */
    public synchronized void drop(Direction direction) {
        dropped.add(direction);
    }

    /** As {@link #drop}, for what Redis sends on connections that have subscribed. */
    public synchronized void dropSubscriptions() {
        subscriptionsDropped = true;
    }

    /** Leaves the present connections open and silent for good, as a firewall that forgot them does. New ones work. */
    public void silence() {
        pipes.forEach(pipe -> pipe.silent.addAll(EnumSet.allOf(Direction.class)));
    }

    /** Closes the present connections, and each new one at once. */
    public synchronized void cut() {
        refusing = true;
        pipes.forEach(Pipe::close);
    }

    public synchronized void heal() {
        delays.clear();
        rewrite = null;
        handshakeDelay = Duration.ZERO;
        held.clear();
        dropped.clear();
        subscriptionsDropped = false;
        refusing = false;
        notifyAll();
    }

    /** Returns how often a reply has followed a request, on connections that have not subscribed. */
    public int roundTrips() {
        return roundTrips.get();
    }

    /** Waits until no request has been answered for a tenth of a second. */
    public void awaitLull() {
        AtomicInteger last = new AtomicInteger(-1);
        Awaitility.await().pollInterval(Duration.ofMillis(100)).until(() -> last.getAndSet(roundTrips()) == last.get());
    }

    /** Returns the number of open connections. */
    public int connections() {
        return pipes.size();
    }

    @Override
    public synchronized void close() {
        closeQuietly(listener);
        heal();
        cut();
    }

    private void accept() {
        while (!listener.isClosed()) {
            try {
                connect(listener.accept());
            } catch (IOException closed) {
                // The loop ends with the listener.
            }
        }
    }

    private synchronized void connect(Socket client) throws IOException {
        if (refusing) {
            client.close();
            return;
        }
        try {
            Pipe pipe = new Pipe(client, new Socket(InetAddress.getLoopbackAddress(), target.port()));
            pipes.add(pipe);
            spawn(() -> pipe.pump(Direction.REQUESTS, pipe.client, pipe.server));
            spawn(() -> pipe.pump(Direction.REPLIES, pipe.server, pipe.client));
        } catch (IOException redisIsDown) {
            client.close();
        }
    }

    /** Waits out a hold, notes a loss, and returns the delay. */
    private synchronized Duration admit(Pipe pipe, Direction direction) throws InterruptedException {
        while (held.contains(direction)) {
            wait();
        }
        if (dropped.contains(direction)
                || (subscriptionsDropped && pipe.subscribed && direction == Direction.REPLIES)) {
            pipe.silent.add(direction);
        }
        if (direction == Direction.REPLIES && !pipe.greeted) {
            pipe.greeted = true;
            return handshakeDelay.plus(delays.getOrDefault(direction, Duration.ZERO));
        }
        return delays.getOrDefault(direction, Duration.ZERO);
    }

    private static void spawn(Runnable task) {
        daemon(task).start();
    }

    private static Thread daemon(Runnable task) {
        Thread thread = new Thread(task, "fault-proxy");
        thread.setDaemon(true);
        return thread;
    }

    private static void closeQuietly(Closeable socket) {
        try {
            socket.close();
        } catch (IOException ignored) {
            // It is of no more use either way.
        }
    }

    private final class Pipe {

        final Socket client;
        final Socket server;
        final Set<Direction> silent = ConcurrentHashMap.newKeySet();
        volatile boolean subscribed;
        volatile boolean asked;
        volatile boolean greeted;

        Pipe(Socket client, Socket server) {
            this.client = client;
            this.server = server;
        }

        void pump(Direction direction, Socket from, Socket to) {
            byte[] buffer = new byte[1 << 18];
            // Once bytes have been delayed, all later ones queue behind them.
            ExecutorService line = null;
            try {
                to.setTcpNoDelay(true);
                for (int length; (length = from.getInputStream().read(buffer)) >= 0; ) {
                    observe(direction, buffer, length);
                    Duration delay = admit(this, direction);
                    long due = System.nanoTime() + delay.toNanos();
                    UnaryOperator<String> how = direction == Direction.REPLIES ? rewrite : null;
                    byte[] bytes = how == null
                            ? Arrays.copyOf(buffer, length)
                            : how.apply(new String(buffer, 0, length, ISO_8859_1))
                                    .getBytes(ISO_8859_1);
                    if (line == null && !delay.isZero()) {
                        line = Executors.newSingleThreadExecutor(FaultProxy::daemon);
                    }
                    Executor sender = line == null ? Runnable::run : line;
                    sender.execute(() -> deliver(direction, bytes, to, due));
                }
            } catch (IOException | InterruptedException ended) {
                // One side has closed, and the other follows.
            } finally {
                if (line == null) {
                    close();
                } else {
                    line.execute(this::close);
                    line.shutdown();
                }
            }
        }

        private void deliver(Direction direction, byte[] bytes, Socket to, long due) {
            for (long left; (left = due - System.nanoTime()) > 0; ) {
                LockSupport.parkNanos(left);
            }
            try {
                if (!silent.contains(direction)) {
                    to.getOutputStream().write(bytes);
                }
            } catch (IOException ended) {
                close();
            }
        }

        private void observe(Direction direction, byte[] buffer, int length) {
            if (direction == Direction.REQUESTS) {
                if (new String(buffer, 0, Math.min(length, 256), ISO_8859_1).contains("\r\nSUBSCRIBE\r\n")) {
                    subscribed = true;
                }
                asked = true;
            } else if (asked && !subscribed) {
                asked = false;
                roundTrips.incrementAndGet();
            }
        }

        void close() {
            pipes.remove(this);
            closeQuietly(client);
            closeQuietly(server);
        }
    }
}
