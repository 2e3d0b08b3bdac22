package dev.stampede.behaviour.history;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.stampede.behaviour.history.History.Outage;
import dev.stampede.behaviour.history.History.Span;
import dev.stampede.testing.FaultProxy;
import dev.stampede.testing.FaultProxy.Direction;
import dev.stampede.testing.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;

/** Brings about the fault of one episode, and notes in the history when that kept Redis out of reach. */
final class Nemesis {

    private static final List<String> MEMORY_POLICIES =
            List.of("noeviction", "allkeys-lru", "allkeys-random", "volatile-lru");

    private final Fleet fleet;
    private final Servers servers;
    private final History history;
    private final Random random;

    /** How many instances run, with a visitor. */
    private final int running;

    Nemesis(Fleet fleet, History history, Random random, int running) {
        this.running = running;
        this.fleet = fleet;
        this.servers = fleet.servers;
        this.history = history;
        this.random = random;
    }

    /** Returns when Redis is within reach again. Lost messages and slow replies go on until the proxies are healed. */
    void strike(Fault fault) {
        RedisServer master = pick(servers.masters());
        FaultProxy proxy = servers instanceof ReplicatedServers
                ? servers.proxies.get(servers.nodes.indexOf(master))
                : pick(servers.proxies);
        switch (fault) {
            case NONE, KILL -> {}
            case LOST_MESSAGES -> servers.proxies.forEach(FaultProxy::dropSubscriptions);
            case SLOW_REPLIES -> delayReplies(proxy, Duration.ofMillis(random.nextInt(2, 15)));
            case LATENCY_AROUND_THE_TIMEOUT -> delayAroundTheTimeout(proxy);
            case RESETS -> {
                for (int i = 0; i < 4; i++) {
                    sleep(100, 250);
                    cut(proxy, 1);
                }
            }
            case CUT -> {
                sleep(0, 300);
                cut(proxy, 700);
            }
            case PAUSE -> {
                sleep(0, 400);
                outage(Fleet.INSTANCES, () -> {
                    master.pause();
                    sleep(200, 1100);
                    master.resume();
                });
            }
            case FLUSH -> {
                sleep(0, 400);
                master.command("SCRIPT", "FLUSH");
                sleep(0, 400);
                loss(() -> master.command("FLUSHALL"));
            }
            case MEMORY_PRESSURE -> loss(() -> squeeze(master));
            case ROLLBACK -> {
                sleep(0, 200);
                master.command("SAVE");
                sleep(500, 900);
                loss(() -> outage(Fleet.INSTANCES, () -> {
                    master.restartFromSnapshot();
                    servers.repair();
                }));
            }
            case CRASH_AND_FAILOVER, FREEZE_AND_FAILOVER, MANUAL_FAILOVER ->
                failOver((ReplicatedServers) servers, master, fault);
        }
    }

    private void delayReplies(FaultProxy proxy, Duration delay) {
        history.replyDelay.accumulateAndGet(delay.toNanos(), Math::max);
        proxy.delay(Direction.REPLIES, delay);
    }

    private void delayAroundTheTimeout(FaultProxy proxy) {
        for (int i = 0; i < 8; i++) {
            long percent = random.nextInt(75, 125);
            delayReplies(proxy, Fleet.TIMEOUT.multipliedBy(percent).dividedBy(100));
            sleep(100, 300);
        }
    }

    private void cut(FaultProxy proxy, int longestMillis) {
        outage(servers.instancesBehind(proxy), () -> {
            proxy.cut();
            sleep(0, longestMillis);
            proxy.heal();
        });
    }

    /** Leaves a master a little less memory than it uses, again and again, until it may have room for nothing. */
    private void squeeze(RedisServer master) {
        master.command("CONFIG", "SET", "maxmemory-policy", pick(MEMORY_POLICIES));
        for (int i = 0; i < 5; i++) {
            sleep(100, 300);
            String info = master.command("INFO", "memory").toString();
            long used = Long.parseLong(info.replaceFirst("(?s).*?used_memory:(\\d+).*", "$1"));
            master.command("CONFIG", "SET", "maxmemory", String.valueOf(used * random.nextInt(80, 100) / 100));
        }
        sleep(500, 800);
        master.command("CONFIG", "SET", "maxmemory", "0");
    }

    /** Most failovers promote a replica that lacks the last writes. */
    private void failOver(ReplicatedServers pairs, RedisServer master, Fault fault) {
        sleep(0, 200);
        if (random.nextInt(4) > 0) {
            pairs.stopReplication(master);
        }
        sleep(500, 900);
        loss(() -> outage(Fleet.INSTANCES, () -> {
            if (fault == Fault.MANUAL_FAILOVER) {
                pairs.switchOver(master);
            } else if (fault == Fault.CRASH_AND_FAILOVER) {
                master.kill();
                pairs.awaitFailover(master);
                master.restart();
            } else {
                master.pause();
                pairs.awaitFailover(master);
                master.resume();
            }
            pairs.awaitClients(pairs.partnerOf(master), running);
        }));
        pairs.repair();
    }

    private void loss(Runnable harm) {
        long start = history.now();
        harm.run();
        history.losses.add(new Span(start, history.now()));
    }

    /** An outage lasts until the instances have connected again, which they have to do within seconds. */
    private void outage(Set<Integer> instances, Runnable harm) {
        long start = history.now();
        harm.run();
        instances.forEach(instance -> Fleet.awaitRedis(fleet.apps.get(instance)));
        history.outages.add(new Outage(instances, start, history.now()));
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    private void sleep(int shortestMillis, int longestMillis) {
        long end = history.now() + MILLISECONDS.toNanos(random.nextInt(shortestMillis, longestMillis));
        while (history.now() < end) {
            LockSupport.parkNanos(end - history.now());
        }
    }
}
