package dev.stampede.sample;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Scanner;

/** The sample in a process of its own, which a test can freeze or kill. */
final class ShopProcess implements AutoCloseable {

    private final Process process;

    ShopProcess(int port) throws IOException {
        process = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:TieredStopAtLevel=1",
                        "-cp",
                        System.getProperty("java.class.path"),
                        ShopProcess.class.getName(),
                        String.valueOf(port))
                .redirectErrorStream(true)
                .redirectOutput(
                        Redirect.appendTo(Path.of("target", "shop-process.log").toFile()))
                .start();
        Instance.await()
                .ignoreExceptions()
                .untilAsserted(() -> new Socket(InetAddress.getLoopbackAddress(), port).close());
    }

    /** Takes every connection of the pool, so that a run cannot end, or gives them all back. */
    void togglePool() throws IOException {
        process.getOutputStream().write('\n');
        process.getOutputStream().flush();
    }

    /** Sends the process a signal such as {@code STOP}. */
    void signal(String name) throws IOException, InterruptedException {
        Process kill = new ProcessBuilder("sh", "-c", "kill -" + name + " " + process.pid()).start();
        assertThat(kill.waitFor()).isZero();
    }

    void kill() {
        process.destroyForcibly().onExit().join();
    }

    @Override
    public void close() {
        kill();
    }

    /** Runs the sample until its input ends. Each line of input toggles the pool. */
    public static void main(String[] arguments) throws SQLException {
        int port = Integer.parseInt(arguments[0]);
        try (Instance shop = new Instance(port, "spring.datasource.hikari.connection-timeout=300000");
                Scanner input = new Scanner(System.in, UTF_8)) {
            while (input.hasNextLine()) {
                input.nextLine();
                shop.withPoolExhausted(input::nextLine);
            }
        }
    }
}
