package dev.stampede.core;

import dev.stampede.core.remote.RemoteRegion.Accepts;
import dev.stampede.core.remote.RemoteRegion.Lease;
import dev.stampede.core.remote.RemoteRegion.Release;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One key that a {@link FlightLeader} has to get, with the flight and the lease that it holds meanwhile. */
final class Claim {

    final Lookup lookup;

    /** Orders the loads of a key, so that a late result does not replace that of a load which began after it. */
    final long order;

    /** Other calls may wait for this. It is null if they may not, and once it has ended. */
    @Nullable
    Flight flight;

    /** The remote tier's lease, until it is completed or released. */
    @Nullable
    Lease lease;

    /** Completes when the lease that another instance holds has ended. It is null until the key has been asked for. */
    @Nullable
    CompletableFuture<?> alarm;

    /** Which of the remote tier's values makes a load needless. */
    Accepts accepts;

    /** The version of a value that this instance already has or cannot use, or 0. */
    long knownVersion;

    /** The other instance's load that the key last waited for. */
    String awaitedHolder = "";

    /** How long the call had waited when it first found that load. */
    long awaitedSince;

    /** How many loads it has waited for: those of other instances, and an evicted one here that held it back. */
    int awaitedLoads;

    /** How often the remote tier has offered a value that was evicted or unreadable. Past a few, the key loads. */
    int uselessValues;

    Claim(Lookup lookup, long order, @Nullable Flight flight, Accepts accepts, long knownVersion) {
        this.lookup = lookup;
        this.order = order;
        this.flight = flight;
        this.accepts = accepts;
        this.knownVersion = knownVersion;
    }

    /** Returns whether the key neither looks into a tier nor stores its result. */
    boolean isAlone() {
        return lookup.state() == Lookup.State.Pending.ALONE;
    }

    /** Hands over the lease, if there is one. */
    @Nullable
    Lease takeLease() {
        Lease taken = lease;
        lease = null;
        return taken;
    }

    /** Frees whatever leases these claims hold, in one request. */
    static void release(Region region, List<Claim> claims, Release reason) {
        if (region.remote != null) {
            List<Lease> leases = new ArrayList<>(0);
            for (Claim claim : claims) {
                if (claim.lease != null) {
                    leases.add(claim.takeLease());
                }
            }
            if (!leases.isEmpty()) {
                region.remote.release(leases, reason);
            }
        }
    }

    /** Ends the flight, if there still is one. */
    void endFlight(Flights flights, FlightResult result) {
        Flight led = flight;
        if (led != null) {
            flight = null;
            flights.end(led, result);
        }
    }
}
