package dev.stampede.behaviour.instances;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.behaviour.instances.Database.Gate;
import dev.stampede.behaviour.instances.Instance.Prices;
import dev.stampede.testing.App;
import dev.stampede.testing.Calls;
import dev.stampede.testing.LongRun;
import dev.stampede.testing.UsesRedis;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.boot.data.redis.autoconfigure.DataRedisAutoConfiguration;

/** A real process that holds a lease is killed or frozen, while another instance waits for its load. */
@UsesRedis
@LongRun
class LostProcessTest {

    /** An instance that starts a load of the price 10, and finishes it once a byte arrives on its input. */
    static final class Holder {

        public static void main(String[] properties) throws IOException {
            Database database = new Database();
            try (App app = App.with(Prices.class)
                    .bean("database", database)
                    .autoConfigure(DataRedisAutoConfiguration.class)
                    .properties(properties)
                    .properties("stampede.redis.enabled=true", "stampede.redis.timeout=30s")
                    .start()) {
                Instance holder = new Instance(app);
                holder.awaitRedis(true);
                Gate gate = database.hold();
                CompletableFuture<Integer> call = Calls.async(() -> holder.price("a"));
                gate.awaitLoad();
                System.out.println("loading");
                int unused = System.in.read();
                gate.open();
                System.out.println("loaded " + call.join());
            }
            System.exit(0);
        }
    }

    @AutoClose
    private final Deployment deployment = new Deployment();

    private Process holder;
    private BufferedReader output;
    private Instance survivor;
    private CompletableFuture<Integer> waiter;

    @BeforeEach
    void waitForAnotherProcess() throws IOException {
        ProcessBuilder java = new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                Holder.class.getName());
        java.command().addAll(List.of(deployment.redis.propertyValues()));
        holder = java.redirectErrorStream(true).start();
        output = holder.inputReader();
        survivor = deployment.start();
        awaitLine("loading");
        deployment.database.set("a", 11);
        waiter = survivor.waitFor("a");
        assertThat(deployment.database.loads("a")).isZero();
    }

    @AfterEach
    void endTheProcess() {
        holder.destroyForcibly();
    }

    @Test
    void aWaiterTakesOverFromAKilledProcess() {
        holder.destroyForcibly();

        assertThat(waiter.join()).isEqualTo(11);
        assertThat(deployment.database.loads("a")).isOne();
    }

    @Test
    void aWaiterTakesOverFromAFrozenProcessWhoseLateResultReplacesNothing() throws Exception {
        signal("-STOP");
        assertThat(waiter.join()).isEqualTo(11);
        survivor.app().awaitIdle();

        signal("-CONT");
        holder.getOutputStream().close();
        awaitLine("loaded 10");
        assertThat(holder.waitFor()).isZero();

        assertThat(deployment.start().price("a")).isEqualTo(11);
        assertThat(deployment.database.loads("a")).isOne();
    }

    private void awaitLine(String line) {
        assertThat(output.lines().anyMatch(line::equals))
                .as("the process prints '%s'", line)
                .isTrue();
    }

    private void signal(String signal) throws IOException, InterruptedException {
        assertThat(new ProcessBuilder("sh", "-c", "kill " + signal + " " + holder.pid())
                        .start()
                        .waitFor())
                .isZero();
    }
}
