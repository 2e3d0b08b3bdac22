package dev.stampede.testing;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Locale;
import java.util.regex.Pattern;
import org.springframework.core.io.ClassPathResource;

/**
 * Finds {@code redis-server}: on the PATH, or else (or with {@code -Dtest.redis=embedded}) in a test jar. Any other value
 * of that property is the path of the server to run, such as Valkey's.
 */
final class RedisBinary {

    static final Path PATH = find();

    private RedisBinary() {}

    private static Path find() {
        String chosen = System.getProperty("test.redis", "");
        boolean embedded = chosen.equals("embedded");
        if (!embedded && !chosen.isEmpty()) {
            return Path.of(chosen);
        }
        return Pattern.compile(File.pathSeparator)
                .splitAsStream(embedded ? "" : System.getenv().getOrDefault("PATH", ""))
                .map(directory -> Path.of(directory, "redis-server"))
                .filter(path -> path.isAbsolute() && Files.isExecutable(path))
                .findFirst()
                .orElseGet(RedisBinary::unpack);
    }

    private static Path unpack() {
        boolean mac = System.getProperty("os.name").toLowerCase(Locale.ROOT).contains("mac");
        boolean arm = System.getProperty("os.arch").equals("aarch64");
        String build = mac
                ? "6.2.6-v5-darwin-" + (arm ? "arm64" : "amd64")
                : arm ? "6.2.7-linux-arm64" : "6.2.6-v5-linux-amd64";
        try (InputStream binary = new ClassPathResource("redis-server-" + build).getInputStream()) {
            Path copy = Files.createTempFile("redis-server", "");
            Files.copy(binary, copy, StandardCopyOption.REPLACE_EXISTING);
            copy.toFile().setExecutable(true);
            copy.toFile().deleteOnExit();
            return copy;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
