package dev.stampede.behaviour.instances;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.stampede.behaviour.instances.Deployment.Held;
import dev.stampede.testing.App;
import dev.stampede.testing.FaultProxy;
import dev.stampede.testing.UsesRedis;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The scripts on Lua 5.4, which Dragonfly has in the place of Redis's 5.1. */
@UsesRedis
class Lua54Test {

    private static final String RECORDS = "stampede:test:#pending";

    @AutoClose
    private final Deployment deployment = new Deployment();

    private Lua54Server lua;

    @BeforeEach
    void start() throws IOException, InterruptedException {
        lua = deployment.own(new Lua54Server(deployment.redis));
        assumeTrue(new ProcessBuilder("sh", "-c", "lua5.4 -e ''").start().waitFor() == 0, "There is no lua5.4");
    }

    @AfterEach
    void noScriptHasFailed() {
        assertThat(lua.errors).isEmpty();
    }

    @Test
    void instancesShareLoadsAndEvictionsWhileTheLogTurnsOver() {
        deployment.with("stampede.redis.log-size=1000");
        Instance a = deployment.start(lua);
        Instance b = deployment.start(lua);
        deployment.assertCooperation(a, b, "a");
        a.app().stampede().evictTags(tags(1100));

        deployment.assertCooperation(b, a, "b");

        assertThat(deployment.redis.command("HLEN", "stampede:test:#log")).isEqualTo(1001L);
        assertThat(deployment.scriptsRun())
                .as("scripts that Redis itself has run")
                .isZero();
    }

    @Test
    void aWaiterTakesOverALoadThatFails() {
        Held leader = deployment.hold(deployment.start(lua), "a");
        CompletableFuture<Integer> waiter = deployment.start(lua).waitFor("a");

        leader.gate().fail();

        assertThatThrownBy(leader.call()::join).hasCauseInstanceOf(Database.Down.class);
        assertThat(waiter.join()).isEqualTo(10);
    }

    @Test
    void aLeaseIsRenewed() {
        Held leader = deployment.hold(deployment.with("stampede.redis.lease=1s").start(lua), "a");
        String hash = deployment.redis.strings("KEYS", "stampede:test:prices:*").get(0);
        Object leased = deployment.redis.command("HVALS", hash);

        App.eventually(() ->
                assertThat(deployment.redis.strings("HVALS", hash)).isNotEmpty().isNotEqualTo(leased));
        assertThat(leader.finish()).isEqualTo(10);
    }

    @Test
    void pendingEvictionsAreRecordedAndTakenOver() {
        deployment.application().customize(context -> context.registerBean(PendingEvictionTest.Editor.class));
        FaultProxy proxy = deployment.proxy();
        Instance dying = deployment.with("stampede.redis.lease=200ms").start(proxy);
        Instance survivor = deployment.start(lua);
        survivor.app().bean(PendingEvictionTest.Editor.class).change(List.of("b"), this::awaitRecord);
        deployment.redis.awaitReply("0", "EXISTS", RECORDS);
        survivor.store("a");

        dying.app().bean(PendingEvictionTest.Editor.class).change(List.of("a"), () -> {
            awaitRecord();
            deployment.database.set("a", 11);
            proxy.cut();
        });

        survivor.awaitPrice("a", 11);
        deployment.redis.awaitReply("0", "EXISTS", RECORDS);
    }

    private void awaitRecord() {
        deployment.redis.awaitReply("1", "EXISTS", RECORDS);
    }

    private static String[] tags(int count) {
        return IntStream.range(0, count).mapToObj(tag -> "tag " + tag).toArray(String[]::new);
    }
}
