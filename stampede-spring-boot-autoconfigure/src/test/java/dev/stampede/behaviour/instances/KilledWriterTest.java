package dev.stampede.behaviour.instances;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.stampede.Coalesced;
import dev.stampede.CoalescedEvict;
import dev.stampede.testing.App;
import dev.stampede.testing.Calls;
import dev.stampede.testing.LongRun;
import dev.stampede.testing.RedisCluster;
import dev.stampede.testing.RedisEndpoint;
import dev.stampede.testing.RedisServer;
import dev.stampede.testing.UsesRedis;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import javax.sql.DataSource;
import org.h2.tools.Server;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.springframework.boot.data.redis.autoconfigure.DataRedisAutoConfiguration;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.DefaultTransactionStatus;
import org.springframework.transaction.support.TransactionTemplate;

/** A real process gets SIGKILL after a database in another process has committed its writes, and before it evicts. */
@UsesRedis
@LongRun
class KilledWriterTest {

    private static final int WRITTEN = 8;
    private static final int ROWS = 12;

    @EnableTransactionManagement
    static class Transactions {}

    static class Stock {
        private final JdbcTemplate jdbc;
        private final TransactionTemplate transaction;
        private final Map<Integer, Integer> loads = new ConcurrentHashMap<>();

        Stock(DataSource database, EndlessCommits manager) {
            jdbc = new JdbcTemplate(database);
            transaction = new TransactionTemplate(manager);
        }

        @Coalesced(name = "stock", ttl = "1h", tags = "'row:' + #id")
        public int count(int id) {
            loads.merge(id, 1, Integer::sum);
            return jdbc.queryForObject("select n from stock where id = ?", Integer.class, id);
        }

        @Transactional
        @CoalescedEvict(name = "stock", key = "#id")
        public void restock(int id) {
            update(id);
        }

        @Transactional
        @CoalescedEvict(tags = "'row:' + #id")
        public void restockByTag(int id) {
            update(id);
        }

        @CoalescedEvict(name = "stock", key = "#id")
        public CompletableFuture<?> restockLater(int id) {
            return Calls.async(() -> transaction.execute(status -> update(id)));
        }

        public int loads(int id) {
            return loads.get(id);
        }

        private int update(int id) {
            return jdbc.update("update stock set n = 1 where id = ?", id);
        }
    }

    /** Its commits take half a second, and then never return. */
    static class EndlessCommits extends DataSourceTransactionManager {

        EndlessCommits(DataSource database) {
            super(database);
        }

        @Override
        protected void doCommit(DefaultTransactionStatus status) {
            try {
                Thread.sleep(500);
                super.doCommit(status);
                System.out.println("committed");
                // This ends only if the test has gone without killing the process.
                int unused = System.in.read();
            } catch (InterruptedException | IOException e) {
                throw new IllegalStateException(e);
            }
            Runtime.getRuntime().halt(1);
        }
    }

    /** Writes two rows in each of the ways that an eviction can come to wait. */
    static final class Writer {

        public static void main(String[] properties) {
            App app = application(System.getProperty("database"))
                    .autoConfigure(DataRedisAutoConfiguration.class)
                    .properties(properties)
                    .properties("stampede.redis.enabled=true")
                    .start();
            new Instance(app).awaitRedis(true);
            Stock stock = app.bean(Stock.class);
            TransactionTemplate outer = new TransactionTemplate(app.bean(EndlessCommits.class));
            Calls.herd(WRITTEN, id -> {
                        switch (id % 4) {
                            case 0 -> stock.restock(id);
                            case 1 -> stock.restockByTag(id);
                            case 2 -> outer.executeWithoutResult(status -> stock.restock(id));
                            default -> stock.restockLater(id).join();
                        }
                        return id;
                    })
                    .forEach(CompletableFuture::join);
        }
    }

    private final List<Process> processes = new ArrayList<>();

    @AfterEach
    void endTheProcesses() {
        processes.forEach(Process::destroyForcibly);
    }

    @Test
    void withTheDefaultsItsOldValuesAreGoneWithinFifteenSecondsAndOtherEntriesStay() throws Exception {
        try (RedisServer redis = RedisServer.start()) {
            killAWriter(redis);
        }
    }

    @Test
    void theSameHoldsOnACluster() throws Exception {
        try (RedisCluster cluster = RedisCluster.start()) {
            killAWriter(cluster, "stampede.redis.lease=1s");
        }
    }

    private void killAWriter(RedisEndpoint redis, String... properties) throws Exception {
        String url = startDatabase();
        try (App reader = application(url).redis(redis).properties(properties).start()) {
            new Instance(reader).awaitRedis(true);
            Stock stock = reader.bean(Stock.class);
            assertThat(IntStream.range(0, ROWS).map(stock::count)).containsOnly(0);

            List<String> arguments = new ArrayList<>(List.of("-Ddatabase=" + url, Writer.class.getName()));
            arguments.addAll(List.of(redis.propertyValues()));
            arguments.addAll(List.of(properties));
            Process writer = java(arguments);
            assertThat(writer.inputReader().lines().filter("committed"::equals).limit(WRITTEN))
                    .hasSize(WRITTEN);
            assertThat(IntStream.range(0, ROWS).map(stock::count)).containsOnly(0);
            assertThat(writer.destroyForcibly().waitFor()).isEqualTo(128 + 9);

            await().atMost(Duration.ofSeconds(15))
                    .untilAsserted(() -> assertThat(IntStream.range(0, WRITTEN).map(stock::count))
                            .containsOnly(1));
            assertThat(IntStream.range(WRITTEN, ROWS).map(stock::count)).containsOnly(0);
            assertThat(IntStream.range(WRITTEN, ROWS).map(stock::loads)).containsOnly(1);
        }
    }

    private String startDatabase() throws IOException {
        Process server = java(
                List.of("-Dh2.bindAddress=127.0.0.1", Server.class.getName(), "-tcp", "-tcpPort", "0", "-ifNotExists"));
        String port = server.inputReader()
                .lines()
                .filter(line -> line.contains("tcp://"))
                .map(line -> line.replaceFirst(".*:(\\d+).*", "$1"))
                .findFirst()
                .orElseThrow();
        String url = "jdbc:h2:tcp://127.0.0.1:" + port + "/mem:stock;DB_CLOSE_DELAY=-1";
        JdbcTemplate jdbc = new JdbcTemplate(new DriverManagerDataSource(url));
        jdbc.execute("create table stock (id int primary key, n int)");
        IntStream.range(0, ROWS).forEach(id -> jdbc.update("insert into stock values (?, 0)", id));
        return url;
    }

    private static App.Builder application(String url) {
        return App.with(Transactions.class, EndlessCommits.class, Stock.class)
                .bean("database", new DriverManagerDataSource(url))
                .properties("stampede.redis.timeout=30s");
    }

    private Process java(List<String> arguments) throws IOException {
        ProcessBuilder java = new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"));
        java.command().addAll(arguments);
        Process process = java.redirectErrorStream(true).start();
        processes.add(process);
        return process;
    }
}
