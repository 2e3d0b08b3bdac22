package dev.stampede.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ThreadLocalRandom;
import org.springframework.data.redis.connection.RedisStandaloneConfiguration;
import org.springframework.util.FileSystemUtils;

/** A Redis process on a free loopback port, without persistence. It ends on {@link #close} or with the JVM. */
public final class RedisServer implements RedisEndpoint {

    /** The build sets this system property, and the annotation {@code UsesRedis} clears it for the tests that it marks. */
    static final String BAN = "test.redis.banned";

    private final Path directory = unchecked(() -> Files.createTempDirectory("redis"));
    private final Thread cleanUp = new Thread(this::remove);
    private final List<String> arguments;
    private final String configuration;
    private int port;
    private volatile Process process;

    RedisServer(String configuration, String... arguments) {
        if (Boolean.getBoolean(BAN)) {
            FileSystemUtils.deleteRecursively(directory.toFile());
            throw new IllegalStateException("A fast test must not start Redis. Mark it or its class with @UsesRedis.");
        }
        this.configuration = configuration;
        this.arguments = List.of(arguments);
        Runtime.getRuntime().addShutdownHook(cleanUp);
        // Another process may take the port, or the cluster bus port above it, before Redis binds it.
        for (int attempt = 0; attempt < 10; attempt++) {
            port = freePort();
            if (launch()) {
                return;
            }
        }
        throw failedToStart();
    }

    /** Starts a server with extra arguments, such as {@code "--requirepass", "secret"}, and waits until it answers. */
    public static RedisServer start(String... arguments) {
        return new RedisServer("", arguments);
    }

    public int port() {
        return port;
    }

    @Override
    public Map<String, String> properties() {
        return Map.of("spring.data.redis.host", HOST, "spring.data.redis.port", String.valueOf(port));
    }

    @Override
    public RedisStandaloneConfiguration configuration() {
        return new RedisStandaloneConfiguration(HOST, port);
    }

    /** Freezes the process: connections are accepted and never answered. */
    public void pause() {
        signal("-STOP");
    }

    public void resume() {
        signal("-CONT");
    }

    /** Ends the process at once, so that connections are reset and refused. */
    public void kill() {
        process.destroyForcibly().onExit().join();
    }

    /** Starts an empty server on the same port, after killing this one if it runs. */
    public void restart() {
        kill();
        unchecked(() -> Files.deleteIfExists(directory.resolve("dump.rdb")));
        restartFromSnapshot();
    }

    /** Kills the server, and starts it again with the data of its last {@code SAVE}. */
    public void restartFromSnapshot() {
        kill();
        if (!launch()) {
            throw failedToStart();
        }
    }

    /**
     * Sends one command on a new connection, with the {@code --requirepass} password if there is one.
     *
     * @return a String, a Long, a List of replies or null
     * @throws IllegalStateException if Redis answers with an error
     */
    public Object command(String... words) {
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
            socket.setSoTimeout(30_000);
            int password = arguments.indexOf("--requirepass") + 1;
            if (password > 0) {
                exchange(socket, "AUTH", arguments.get(password));
            }
            return exchange(socket, words);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Sends a command whose reply is a list of strings, such as {@code KEYS}. */
    public List<String> strings(String... words) {
        return ((List<?>) command(words)).stream().map(String.class::cast).toList();
    }

    @Override
    public void close() {
        Runtime.getRuntime().removeShutdownHook(cleanUp);
        remove();
    }

    /** Waits until the reply to a command contains a text. */
    public void awaitReply(String text, String... words) {
        eventually(() -> String.valueOf(command(words)).contains(text));
    }

    private static void eventually(Callable<Boolean> condition) {
        await().pollInSameThread()
                .pollInterval(Duration.ofMillis(10))
                .atMost(Duration.ofSeconds(60))
                .ignoreExceptions()
                .until(condition);
    }

    private boolean launch() {
        Path file = directory.resolve("redis.conf");
        String settings = "bind %s\nport %d\ndir \"%s\"\n%s\n".formatted(HOST, port, directory, configuration);
        List<String> line = new ArrayList<>(List.of(RedisBinary.PATH.toString(), file.toString()));
        if (!arguments.contains("--sentinel")) {
            line.addAll(List.of("--save", "", "--repl-diskless-sync-delay", "0"));
        }
        line.addAll(arguments);
        process = unchecked(() -> {
            Files.writeString(file, settings);
            return new ProcessBuilder(line)
                    .redirectErrorStream(true)
                    .redirectOutput(directory.resolve("log").toFile())
                    .start();
        });
        // The log, unlike a reply from the port, can only come from this process.
        eventually(() -> !process.isAlive() || log().contains("Ready to accept") || log().contains("Sentinel ID"));
        return process.isAlive();
    }

    private String log() {
        return unchecked(() -> Files.readString(directory.resolve("log")));
    }

    private IllegalStateException failedToStart() {
        return new IllegalStateException("Redis did not start:\n" + log());
    }

    private void signal(String signal) {
        String kill = "kill " + signal + " " + process.pid();
        if (unchecked(() -> new ProcessBuilder("sh", "-c", kill).start().waitFor()) != 0) {
            throw new IllegalStateException(kill + " failed");
        }
    }

    private void remove() {
        if (process != null) {
            kill();
        }
        FileSystemUtils.deleteRecursively(directory.toFile());
    }

    private static Object exchange(Socket socket, String... words) throws IOException {
        StringBuilder request = new StringBuilder("*" + words.length + "\r\n");
        for (String word : words) {
            request.append("$%d\r\n%s\r\n".formatted(word.getBytes(UTF_8).length, word));
        }
        socket.getOutputStream().write(request.toString().getBytes(UTF_8));
        return reply(new DataInputStream(new BufferedInputStream(socket.getInputStream())));
    }

    private static Object reply(DataInputStream in) throws IOException {
        byte type = in.readByte();
        StringBuilder line = new StringBuilder();
        for (byte next = in.readByte(); next != '\n'; next = in.readByte()) {
            line.append((char) next);
        }
        String head = line.toString().strip();
        return switch (type) {
            case '+' -> head;
            case ':' -> Long.valueOf(head);
            case '$' -> {
                int length = Integer.parseInt(head);
                if (length < 0) {
                    yield null;
                }
                yield new String(in.readNBytes(length + 2), 0, length, UTF_8);
            }
            case '*' -> {
                List<Object> replies = new ArrayList<>();
                for (int left = Integer.parseInt(head); left > 0; left--) {
                    replies.add(reply(in));
                }
                yield replies;
            }
            default -> throw new IllegalStateException(head);
        };
    }

    /**
     * Returns a free port that nobody takes while its server is down. It is below the range of outgoing connections, and
     * each of the build's four JVMs draws from a block of its own.
     */
    static int freePort() {
        long jvm = Long.getLong("test.fork", ProcessHandle.current().pid());
        int first = 12_000 + 2_500 * (int) (jvm % 4);
        while (true) {
            int candidate = ThreadLocalRandom.current().nextInt(first, first + 2_500);
            try (ServerSocket socket = new ServerSocket(candidate, 1, InetAddress.getLoopbackAddress())) {
                return socket.getLocalPort();
            } catch (BindException taken) {
                // Draw another.
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    static <T> T unchecked(Callable<T> action) {
        try {
            return action.call();
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }
}
