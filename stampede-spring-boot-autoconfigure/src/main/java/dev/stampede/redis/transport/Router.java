package dev.stampede.redis.transport;

import static dev.stampede.redis.transport.MasterState.CONNECTING;
import static dev.stampede.redis.transport.MasterState.DOWN;
import static dev.stampede.redis.transport.MasterState.SLOW;
import static dev.stampede.redis.transport.MasterState.UP;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.stampede.redis.transport.Endpoint.Topology;
import dev.stampede.redis.transport.Exchange.Kind;
import dev.stampede.redis.transport.Exchange.Request;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Gives each command to the master that owns its key, and keeps a {@link Master} for each that there is. */
final class Router {

    /** How long a connection is kept to a node of the Cluster that owns no slot, such as the target of a migration. */
    private static final long GUEST_IDLE = SECONDS.toNanos(5);

    /** The masters that own slots, and the owner of each slot. It never changes, so any thread may read it. */
    private record Table(List<Master> owners, List<@Nullable Master> bySlot) {}

    private final Session session;
    private final Discovery discovery;
    private final Subscription subscription;
    private final Map<Address, Master> masters = new HashMap<>();
    private final CompletableFuture<Boolean> firstAttempt = new CompletableFuture<>();
    private volatile Table table = new Table(List.of(), List.of());
    private @Nullable Layout layout;
    private boolean closed;

    Router(Session session) {
        this.session = session;
        this.discovery = new Discovery(session, this::adopt, this::notFound);
        this.subscription = new Subscription(session);
    }

    void start() {
        discovery.start();
    }

    /** Completes once every master has been reached or has failed. Any thread may call this. */
    CompletableFuture<?> firstAttempt() {
        return firstAttempt;
    }

    /** Returns the masters that own slots. Any thread may call this. */
    List<Master> owners() {
        return table.owners();
    }

    /** Returns null if the key's master is not known. Any thread may call this. */
    @Nullable
    Master masterOf(String key) {
        Table current = table;
        if (current.owners().size() > 1) {
            return current.bySlot().get(Layout.slot(key));
        }
        return current.owners().isEmpty() ? null : current.owners().get(0);
    }

    /** Returns whether the master of any of the commands would take it. Any thread may call this. */
    boolean acceptsAny(List<Command> commands, Kind kind) {
        for (Command command : commands) {
            Master master = masterFor(command);
            if (master != null && master.accepts(kind)) {
                return true;
            }
        }
        return false;
    }

    void send(Exchange exchange) {
        if (owners().size() == 1) {
            owners().get(0).submit(new ArrayDeque<>(exchange.requests()));
            return;
        }
        Map<Master, Deque<Request>> shares = new HashMap<>();
        for (Request request : exchange.requests()) {
            Master master = masterFor(request.command);
            if (master == null) {
                request.skip();
            } else {
                shares.computeIfAbsent(master, first -> new ArrayDeque<>()).add(request);
            }
        }
        shares.forEach(Master::submit);
    }

    void tick() {
        if (closed) {
            return;
        }
        for (Master master : List.copyOf(masters.values())) {
            master.tick();
            if (!owners().contains(master) && (master.state() == DOWN || master.isIdleFor(GUEST_IDLE))) {
                dismiss(master);
            }
        }
        subscription.tick(owners());
        if (owners().stream().anyMatch(master -> master.state() != UP)) {
            discovery.hurry();
        }
        discovery.tick();
    }

    /** Fails every request. The future completes once every connection is closed. */
    CompletableFuture<Void> close() {
        closed = true;
        CompletableFuture<Void> disconnected = session.connector().close();
        List.copyOf(masters.values()).forEach(this::dismiss);
        return disconnected;
    }

    /** A master's new connection has passed its first probe. Calls use it once the future completes. */
    CompletableFuture<?> connected(Master master) {
        return owners().contains(master) ? subscription.ensureOn(master) : completedFuture(true);
    }

    void changed(Master master) {
        if (owners().contains(master)) {
            review();
        }
    }

    void layoutInDoubt() {
        discovery.hurry();
    }

    /** Returns whether the request has gone to another master. */
    boolean redirect(Master from, Request request, Redirect redirect) {
        if (session.endpoint().topology() != Topology.CLUSTER) {
            // Braces put the probe's key into the slot of this key, so the probe fails too and names the mistake.
            from.probeWith(session.probePrefix() + "{" + request.command.key() + "}");
            return false;
        }
        if (request.redirects == Redirect.LIMIT) {
            return false;
        }
        if (redirect.moved()) {
            discovery.hurry();
        }
        request.redirects++;
        request.asking = !redirect.moved();
        master(redirect.target()).submit(new ArrayDeque<>(List.of(request)));
        return true;
    }

    /** Any node of a Cluster passes a message on to all of them. */
    private @Nullable Master masterFor(Command command) {
        return command.name().equals("PUBLISH") ? Master.best(owners()) : masterOf(command.key());
    }

    private Master master(Address address) {
        return masters.computeIfAbsent(address, unknown -> new Master(address, session, this));
    }

    private void adopt(Layout found) {
        if (closed || found.equals(layout)) {
            return;
        }
        layout = found;
        List<Master> former = new ArrayList<>(owners());
        List<Master> owners = new ArrayList<>();
        List<@Nullable Master> bySlot = new ArrayList<>(Collections.nCopies(Layout.SLOTS, null));
        found.slots().forEach((address, slots) -> {
            Master owner = master(address);
            owner.probeWith(Layout.keyIn(slots, session.probePrefix()));
            owners.add(owner);
            slots.stream().forEach(slot -> bySlot.set(slot, owner));
        });
        table = new Table(owners, bySlot);
        // A former master of a Cluster redirects what it still gets. Any other would take writes that are then lost.
        if (session.endpoint().topology() != Topology.CLUSTER) {
            former.removeAll(owners);
            former.forEach(this::dismiss);
        }
        review();
    }

    /** The masters that are known stay in use while no source can be reached. */
    private void notFound(Throwable cause) {
        if (!closed && owners().isEmpty()) {
            session.health().countError();
            session.health().lost(session.endpoint().nodes().toString(), cause);
            firstAttempt.complete(false);
        }
    }

    private void dismiss(Master master) {
        masters.remove(master.address());
        master.disconnect();
    }

    private void review() {
        List<Master> owners = owners();
        subscription.review(owners);
        for (Master master : owners) {
            if (master.state() == SLOW || master.state() == DOWN) {
                session.health().lost(master.address().toString(), master.trouble());
            }
        }
        if (owners.stream().allMatch(master -> master.state() == UP)) {
            session.health().recovered();
        }
        if (owners.stream().noneMatch(master -> master.state() == CONNECTING)) {
            firstAttempt.complete(true);
        }
    }
}
