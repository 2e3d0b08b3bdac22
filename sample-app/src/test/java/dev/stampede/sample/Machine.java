package dev.stampede.sample;

import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.regex.Pattern;

/** What tests need to know in order to start other programs. */
final class Machine {

    static final boolean ROOT = System.getProperty("user.name").equals("root");

    private Machine() {}

    static Path program(String name) {
        return find(name).orElseThrow(() -> new IllegalStateException("This test needs " + name + " on the PATH"));
    }

    static Optional<Path> find(String name) {
        return Pattern.compile(File.pathSeparator)
                .splitAsStream(System.getenv("PATH"))
                .map(directory -> Path.of(directory, name))
                .filter(Files::isExecutable)
                .findFirst();
    }

    static int freePort() throws IOException {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        }
    }
}
