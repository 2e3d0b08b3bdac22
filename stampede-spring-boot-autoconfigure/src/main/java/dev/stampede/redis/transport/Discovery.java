package dev.stampede.redis.transport;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.stampede.redis.transport.Endpoint.Topology;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * Finds the masters, and keeps asking whether they have changed. A source is a server that can tell: a sentinel, a node
 * of the Cluster, or a member of a static list, which tells by accepting a write. All sources are tried at once, and
 * the first to answer is kept for as long as it does.
 *
 * <p>Lettuce's own clients cannot do this job. Its Sentinel clients go on writing to an old master for seconds after
 * the sentinels have named another, and those evictions are lost. Its Cluster client waits for every node, a frozen
 * one too, each time that it reads the topology, and logs a warning for each that it misses.
 */
final class Discovery {

    /** A sentinel is asked often, because an old master takes writes for ten seconds after a failover. */
    private static final long SENTINEL_PERIOD = MILLISECONDS.toNanos(200);

    private static final long HURRIED_PERIOD = MILLISECONDS.toNanos(500);
    private static final long CALM_PERIOD = SECONDS.toNanos(10);
    private static final int DISCOVERED_SOURCES = 3;

    private final Session session;
    private final Endpoint endpoint;
    private final IoThread io;
    private final Consumer<Layout> found;
    private final Consumer<Throwable> failed;

    /** The sources that are being tried, or the one that has answered. */
    private final List<Source> sources = new ArrayList<>();

    private List<Address> masters = List.of();
    private long searchAt;
    private boolean hurried;

    Discovery(Session session, Consumer<Layout> found, Consumer<Throwable> failed) {
        this.session = session;
        this.endpoint = session.endpoint();
        this.io = session.io();
        this.found = found;
        this.failed = failed;
    }

    void start() {
        if (endpoint.topology() == Topology.FIXED && endpoint.nodes().size() == 1) {
            searchAt = Long.MAX_VALUE;
            found.accept(Layout.of(endpoint.nodes().get(0)));
        } else {
            search();
        }
    }

    /** Brings the next question forward, because a master is in trouble or a slot has moved. */
    void hurry() {
        hurried = true;
    }

    void tick() {
        if (sources.isEmpty() && io.now() >= searchAt) {
            search();
        }
        List.copyOf(sources).forEach(Source::tick);
    }

    private void search() {
        Set<Address> candidates = new LinkedHashSet<>(endpoint.nodes());
        if (endpoint.topology() == Topology.CLUSTER) {
            List<Address> discovered = new ArrayList<>(masters);
            Collections.shuffle(discovered);
            discovered.stream().limit(DISCOVERED_SOURCES).forEach(candidates::add);
        }
        candidates.forEach(address -> sources.add(new Source(address)));
    }

    private final class Source extends Link {
        private final Address address;
        private boolean hasAnswered;

        /** When this source was last asked with nothing amiss. */
        private long calmAt = io.now();

        Source(Address address) {
            super(session, session.connector().toSource(address));
            this.address = address;
        }

        @Override
        CompletableFuture<Reply> ask() {
            if (!hurried) {
                calmAt = io.now();
            }
            hurried = false;
            Command question = switch (endpoint.topology()) {
                case SENTINEL -> Command.of("SENTINEL", "GET-MASTER-ADDR-BY-NAME", endpoint.masterName());
                case CLUSTER -> Command.of("CLUSTER", "NODES");
                case FIXED -> Command.of("DEL", session.probePrefix() + 0);
            };
            return send(question);
        }

        @Override
        long period() {
            if (endpoint.topology() == Topology.SENTINEL) {
                return SENTINEL_PERIOD;
            }
            return hurried ? HURRIED_PERIOD : CALM_PERIOD;
        }

        @Override
        void answered(Reply reply) {
            Layout layout;
            try {
                layout = read(reply);
            } catch (RuntimeException unusable) {
                lose(unusable);
                return;
            }
            hasAnswered = true;
            sources.remove(this);
            sources.forEach(Source::close);
            sources.clear();
            if (io.now() - calmAt > CALM_PERIOD) {
                // Trouble that lasts may mean that this source is cut off from the others, and tells of the past.
                close();
            } else {
                sources.add(this);
            }
            masters = List.copyOf(layout.slots().keySet());
            found.accept(layout);
        }

        /** The loss of the source that was kept says nothing about the others, so they are tried at once. */
        @Override
        void lost(Throwable cause) {
            sources.remove(this);
            if (sources.isEmpty() && !hasAnswered) {
                searchAt = io.now() + BEAT;
                failed.accept(cause);
            }
        }

        private Layout read(Reply reply) {
            if (reply.failed()) {
                throw new IllegalStateException(reply.failure());
            }
            return switch (endpoint.topology()) {
                case SENTINEL -> {
                    if (reply.items().size() < 2) {
                        throw new IllegalStateException("the sentinels know no master named " + endpoint.masterName());
                    }
                    yield Layout.of(new Address(reply.text(0), Integer.parseInt(reply.text(1))));
                }
                case CLUSTER -> Layout.ofCluster(reply.text(0), address);
                case FIXED -> Layout.of(address);
            };
        }
    }
}
