package dev.stampede.behaviour.history;

import dev.stampede.testing.FaultProxy;
import dev.stampede.testing.FaultProxy.Direction;
import java.time.Duration;
import java.util.Random;

/** What goes wrong during an episode. */
enum Fault {
    NONE,
    LOST_MESSAGES,
    SLOW_REPLIES,
    FLUSH,
    RESETS,
    CUT,
    PAUSE;

    /** Does its harm within about an episode. The proxies are healed afterwards. */
    void strike(Fleet fleet, History history, Random random) throws InterruptedException {
        FaultProxy victim = fleet.proxies.get(random.nextInt(Fleet.SIZE));
        switch (this) {
            case NONE -> {}
            case LOST_MESSAGES -> fleet.proxies.forEach(FaultProxy::dropSubscriptions);
            case SLOW_REPLIES -> victim.delay(Direction.REPLIES, Duration.ofMillis(random.nextInt(2, 15)));
            case FLUSH -> {
                Thread.sleep(random.nextInt(400));
                fleet.redis.command("SCRIPT", "FLUSH");
                Thread.sleep(random.nextInt(400));
                history.flushes.incrementAndGet();
                fleet.redis.command("FLUSHALL");
            }
            case RESETS -> {
                for (int i = 0; i < 4; i++) {
                    Thread.sleep(random.nextInt(100, 250));
                    victim.cut();
                    victim.heal();
                }
            }
            case CUT -> {
                Thread.sleep(random.nextInt(300));
                victim.cut();
                Thread.sleep(random.nextInt(700));
                victim.heal();
            }
            case PAUSE -> {
                Thread.sleep(random.nextInt(200));
                fleet.redis.pause();
                Thread.sleep(random.nextInt(200, 1100));
                fleet.redis.resume();
            }
        }
    }
}
