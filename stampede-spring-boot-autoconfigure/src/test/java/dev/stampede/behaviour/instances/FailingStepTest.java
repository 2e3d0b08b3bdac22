package dev.stampede.behaviour.instances;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stampede.behaviour.instances.Deployment.Held;
import dev.stampede.testing.App;
import dev.stampede.testing.FakeTime;
import dev.stampede.testing.FaultProxy;
import dev.stampede.testing.FaultProxy.Direction;
import dev.stampede.testing.UsesRedis;
import java.time.Duration;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Whichever step fails, and however, the caller gets the method's own outcome and the method runs once. */
@UsesRedis
class FailingStepTest {

    enum Failure {
        REFUSED,
        DISCONNECTED,
        UNANSWERED
    }

    @AutoClose
    private final Deployment deployment = new Deployment().with("stampede.redis.timeout=250ms");

    private final FaultProxy proxy = deployment.proxy();
    private long errors;

    @ParameterizedTest
    @EnumSource
    void acquire(Failure failure) {
        Instance a = deployment.start(proxy);
        begin(failure, a);

        assertThat(a.price("a")).isEqualTo(10);

        assertLoadedOnceAndKept(a);
    }

    @ParameterizedTest
    @EnumSource
    void renew(Failure failure) {
        Instance a = deployment.with("stampede.redis.lease=150ms").start(proxy);
        Held held = deployment.hold(a, "a");
        begin(failure, a);
        awaitError(a);
        proxy.heal();
        deployment.redis.command("ACL", "SETUSER", "default", "+@all");

        assertThat(held.finish()).isEqualTo(10);

        assertThat(deployment.database.loads("a")).isOne();
    }

    @ParameterizedTest
    @EnumSource
    void complete(Failure failure) {
        Instance a = deployment.start(proxy);
        Held held = deployment.hold(a, "a");
        begin(failure, a);

        assertThat(held.finish()).isEqualTo(10);

        assertLoadedOnceAndKept(a);
    }

    @ParameterizedTest
    @EnumSource
    void release(Failure failure) {
        Instance a = deployment.start(proxy);
        Held held = deployment.hold(a, "a");
        begin(failure, a);

        held.gate().fail();

        assertThatThrownBy(held.call()::join).hasCauseInstanceOf(Database.Down.class);
        awaitError(a);
        assertThat(deployment.database.loads("a")).isOne();
    }

    @ParameterizedTest
    @EnumSource
    void catchUp(Failure failure) {
        FakeTime time = new FakeTime();
        Instance a = deployment.with(time).with("stampede.redis.recheck=3s").start(proxy);
        a.store("a");
        begin(failure, a);
        time.advance(Duration.ofSeconds(4));

        assertThat(a.price("a")).isEqualTo(10);

        assertLoadedOnceAndKept(a);
    }

    @ParameterizedTest
    @EnumSource
    void evict(Failure failure) {
        Instance a = deployment.start(proxy);
        a.store("a");
        begin(failure, a);

        a.prices().change("a", 12);

        awaitError(a);
        assertThat(a.price("a")).isEqualTo(12);
        assertThat(deployment.database.loads("a")).isEqualTo(2);
    }

    private void begin(Failure failure, Instance instance) {
        errors = instance.app().redisErrors();
        switch (failure) {
            case REFUSED -> deployment.redis.command("ACL", "SETUSER", "default", "-@scripting", "-del", "-hmget");
            case DISCONNECTED -> proxy.cut();
            case UNANSWERED -> proxy.drop(Direction.REPLIES);
        }
    }

    private void awaitError(Instance instance) {
        App.eventually(() -> assertThat(instance.app().redisErrors()).isGreaterThan(errors));
    }

    private void assertLoadedOnceAndKept(Instance instance) {
        awaitError(instance);
        assertThat(instance.price("a")).isEqualTo(10);
        assertThat(deployment.database.loads("a")).isOne();
    }
}
