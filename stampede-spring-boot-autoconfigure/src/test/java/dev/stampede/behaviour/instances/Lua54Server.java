package dev.stampede.behaviour.instances;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.stampede.testing.RedisEndpoint;
import dev.stampede.testing.RedisServer;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.springframework.core.io.ClassPathResource;
import org.springframework.data.redis.connection.RedisStandaloneConfiguration;
import org.springframework.data.redis.core.script.DigestUtils;

/** A proxy that runs scripts on {@code lua5.4}, and leaves their commands and all others to a real Redis. */
final class Lua54Server implements RedisEndpoint {

    final List<String> errors = new CopyOnWriteArrayList<>();

    private final RedisServer redis;
    private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final Map<String, String> sources = new HashMap<>();

    Lua54Server(RedisServer redis) throws IOException {
        this.redis = redis;
        inBackground(this::accept);
    }

    private void inBackground(Callable<?> task) {
        var unused = threads.submit(task);
    }

    private Void accept() throws IOException {
        while (true) {
            Socket client = listener.accept();
            inBackground(() -> serve(client));
        }
    }

    private long serve(Socket client) throws IOException {
        try (client;
                Socket server = new Socket(InetAddress.getLoopbackAddress(), redis.port())) {
            InputStream requests = new BufferedInputStream(client.getInputStream());
            InputStream replies = new BufferedInputStream(server.getInputStream());
            String request = read(requests);
            while (!request.contains("\r\nSUBSCRIBE\r\n")) {
                write(client.getOutputStream(), answer(request, server.getOutputStream(), replies));
                request = read(requests);
            }
            write(server.getOutputStream(), request);
            inBackground(() -> requests.transferTo(server.getOutputStream()));
            return replies.transferTo(client.getOutputStream());
        }
    }

    /** The monitor makes a script atomic. */
    private synchronized String answer(String request, OutputStream toRedis, InputStream fromRedis) throws IOException {
        String[] lines = request.split("\r\n", 6);
        String eval = request;
        switch (lines[2]) {
            case "EVAL" -> sources.put(DigestUtils.sha1DigestAsHex(lines[4]), lines[3] + "\r\n" + lines[4]);
            case "EVALSHA" -> {
                if (!sources.containsKey(lines[4])) {
                    return "-NOSCRIPT No matching script\r\n";
                }
                eval = String.join("\r\n", lines[0], "$4", "EVAL", sources.get(lines[4]), lines[5]);
            }
            default -> {
                write(toRedis, request);
                return read(fromRedis);
            }
        }
        String host = new ClassPathResource("lua/host.lua").getFile().getPath();
        Process lua = new ProcessBuilder("lua5.4", host).start();
        write(lua.getOutputStream(), eval);
        String output = read(lua.getInputStream());
        while (!output.startsWith("@")) {
            write(toRedis, output);
            write(lua.getOutputStream(), read(fromRedis));
            output = read(lua.getInputStream());
        }
        if (output.startsWith("@-")) {
            errors.add(output);
        }
        return output.substring(1);
    }

    /** Reads one message of the Redis protocol as it is, with the '@' that may come before it. */
    private static String read(InputStream in) throws IOException {
        StringBuilder message = new StringBuilder();
        for (int next = 0; next != '\n'; message.append((char) next)) {
            next = in.read();
            if (next < 0) {
                throw new EOFException();
            }
        }
        String head = message.substring(message.charAt(0) == '@' ? 1 : 0).strip();
        char kind = head.charAt(0);
        int size = "$=*%".indexOf(kind) < 0 ? -1 : Integer.parseInt(head.substring(1));
        if ((kind == '$' || kind == '=') && size >= 0) {
            return message + new String(in.readNBytes(size + 2), ISO_8859_1);
        }
        for (int left = kind == '%' ? 2 * size : size; left > 0; left--) {
            message.append(read(in));
        }
        return message.toString();
    }

    private static void write(OutputStream out, String message) throws IOException {
        out.write(message.getBytes(ISO_8859_1));
        out.flush();
    }

    @Override
    public Map<String, String> properties() {
        return Map.of("spring.data.redis.host", HOST, "spring.data.redis.port", "" + listener.getLocalPort());
    }

    @Override
    public RedisStandaloneConfiguration configuration() {
        return new RedisStandaloneConfiguration(HOST, listener.getLocalPort());
    }

    @Override
    public void close() {
        threads.shutdown();
        try {
            listener.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
