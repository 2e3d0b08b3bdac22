package dev.stampede.redis.transport;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.stampede.redis.transport.Endpoint.Topology;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Finds the masters, and keeps asking whether they have changed. A source is a server that can tell: a sentinel, a node
 * of the Cluster, or a member of a static list, which tells by accepting a write. All sources are tried at once, and
 * the first to answer is kept for as long as it does.
 */
final class Discovery {

    /** A sentinel is asked often, because an old master takes writes for ten seconds after a failover. */
    private static final long SENTINEL_PERIOD = MILLISECONDS.toNanos(200);

    private static final long TROUBLED_PERIOD = MILLISECONDS.toNanos(500);
    private static final long CALM_PERIOD = SECONDS.toNanos(10);
    private static final int DISCOVERED_SOURCES = 3;

    private record Source(Address address, Connection connection) {}

    private final Session session;
    private final Endpoint endpoint;
    private final IoThread io;
    private final long patience;
    private final Consumer<Layout> found;
    private final Consumer<Throwable> failed;
    private List<Address> masters = List.of();
    private @Nullable Source source;
    private long sourceSince;
    private @Nullable Round round;
    private long nextRoundFrom;
    private boolean hurried = true;

    Discovery(Session session, Consumer<Layout> found, Consumer<Throwable> failed) {
        this.session = session;
        this.endpoint = session.endpoint();
        this.io = session.io();
        this.patience = Timing.patience(session.timeout());
        this.found = found;
        this.failed = failed;
    }

    void start() {
        if (endpoint.topology() == Topology.STANDALONE) {
            found.accept(Layout.of(endpoint.nodes().get(0)));
        } else {
            round = new Round();
            round.begin();
        }
    }

    /** Brings the next question forward. */
    void hurry() {
        hurried = true;
    }

    /** Asks if that is due, which is sooner while a master is in trouble. */
    void tick(boolean troubled) {
        if (round != null) {
            round.tick();
        } else if (endpoint.topology() != Topology.STANDALONE && io.now() - nextRoundFrom >= period(troubled)) {
            if (!troubled && !hurried) {
                sourceSince = io.now();
            } else if (io.now() - sourceSince > CALM_PERIOD) {
                // Trouble that lasts may mean that this source is cut off from the others, and tells of the past.
                dropSource();
            }
            start();
        }
    }

    private long period(boolean troubled) {
        if (hurried) {
            return Timing.SHORT_BEAT;
        }
        if (endpoint.topology() == Topology.SENTINEL) {
            return SENTINEL_PERIOD;
        }
        return troubled ? TROUBLED_PERIOD : CALM_PERIOD;
    }

    private Set<Address> candidates() {
        Set<Address> candidates = new LinkedHashSet<>(endpoint.nodes());
        if (endpoint.topology() == Topology.CLUSTER) {
            List<Address> discovered = new ArrayList<>(masters);
            Collections.shuffle(discovered);
            discovered.stream().limit(DISCOVERED_SOURCES).forEach(candidates::add);
        }
        return candidates;
    }

    private CompletableFuture<Layout> ask(Source asked) {
        Command question = switch (endpoint.topology()) {
            case SENTINEL -> Command.of("SENTINEL", "GET-MASTER-ADDR-BY-NAME", endpoint.masterName());
            case CLUSTER -> Command.of("CLUSTER", "NODES");
            case STANDALONE, STATIC -> Command.of("DEL", session.probePrefix() + 0);
        };
        return asked.connection().send(question).thenApply(reply -> read(reply, asked.address()));
    }

    private Layout read(Reply reply, Address asked) {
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
            case CLUSTER -> Layout.ofCluster(reply.text(0), asked);
            case STANDALONE, STATIC -> Layout.of(asked);
        };
    }

    private void dropSource() {
        if (source != null) {
            source.connection().close();
            source = null;
        }
    }

    /** One question, to the source that is kept or else to every candidate. */
    private final class Round {
        private final List<Source> asked = new ArrayList<>();
        private final boolean hadSource = source != null;
        private int unanswered;
        private long lastAskedAt;

        void begin() {
            hurried = false;
            if (source != null) {
                unanswered = 1;
                question(source);
                return;
            }
            Set<Address> candidates = candidates();
            unanswered = candidates.size();
            candidates.forEach(this::connect);
        }

        /** A connection that is being opened has a deadline of its own. */
        void tick() {
            if (asked.size() == unanswered && io.now() - lastAskedAt >= patience) {
                giveUp(new TimeoutException("no reply in time"));
            }
        }

        private void connect(Address address) {
            Connector connector = session.connector();
            var opening = endpoint.topology() == Topology.SENTINEL
                    ? connector.toSentinel(address)
                    : connector.toServer(address);
            var unused = opening.whenCompleteAsync(
                    (connection, failure) -> {
                        if (failure != null) {
                            fail(failure);
                        } else if (isOver()) {
                            connection.close();
                        } else {
                            question(new Source(address, connection));
                        }
                    },
                    io);
        }

        private void question(Source candidate) {
            asked.add(candidate);
            lastAskedAt = io.now();
            var unused = ask(candidate).whenComplete((layout, failure) -> {
                if (isOver()) {
                    return;
                }
                asked.remove(candidate);
                if (failure == null) {
                    succeed(candidate, layout);
                } else {
                    candidate.connection().close();
                    fail(failure);
                }
            });
        }

        private void succeed(Source answering, Layout layout) {
            end(0);
            if (!hadSource) {
                sourceSince = io.now();
            }
            source = answering;
            masters = List.copyOf(layout.slots().keySet());
            found.accept(layout);
        }

        private void fail(Throwable failure) {
            if (!isOver() && --unanswered == 0) {
                giveUp(failure);
            }
        }

        /** The loss of one source says nothing about the others, so they are tried next. */
        private void giveUp(Throwable failure) {
            end(hadSource ? 0 : Timing.BEAT);
            source = null;
            hurried = true;
            if (!hadSource) {
                failed.accept(failure);
            }
        }

        private void end(long pause) {
            round = null;
            nextRoundFrom = io.now() + pause;
            asked.forEach(other -> other.connection().close());
        }

        private boolean isOver() {
            return !Objects.equals(round, this);
        }
    }
}
