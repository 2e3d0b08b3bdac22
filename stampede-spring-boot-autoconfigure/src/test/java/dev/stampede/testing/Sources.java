package dev.stampede.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import javax.tools.ToolProvider;

/** Compiles classes that a test needs in several versions, or with other flags than the build's. */
public final class Sources {

    private Sources() {}

    /** Compiles non-public types into an empty directory, and returns their loader. */
    public static URLClassLoader compile(Path directory, String source, String... flags) throws IOException {
        Path file = Files.writeString(Files.createDirectories(directory).resolve("Source.java"), source);
        List<String> arguments = new ArrayList<>(List.of(flags));
        arguments.addAll(List.of("-proc:none", "-cp", System.getProperty("java.class.path")));
        arguments.addAll(List.of("-d", directory.toString(), file.toString()));
        ByteArrayOutputStream errors = new ByteArrayOutputStream();
        int status = ToolProvider.getSystemJavaCompiler().run(null, null, errors, arguments.toArray(String[]::new));
        assertThat(status).as(errors.toString(StandardCharsets.UTF_8)).isZero();
        return new URLClassLoader(new URL[] {directory.toUri().toURL()}, Sources.class.getClassLoader());
    }
}
