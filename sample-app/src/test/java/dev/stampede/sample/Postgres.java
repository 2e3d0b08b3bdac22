package dev.stampede.sample;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.springframework.util.FileSystemUtils;

/** A new PostgreSQL server on a free loopback port, with the user and the database {@code shop}. */
final class Postgres implements AutoCloseable {

    /** PostgreSQL refuses to run as root. */
    private static final List<String> AS_OWNER = Machine.ROOT ? List.of("runuser", "-u", "postgres", "--") : List.of();

    private final Path home = Files.createTempDirectory("postgres");
    private final int port = Machine.freePort();
    // Debian keeps the server's programs off the PATH.
    private final Path programs = Path.of(
            output(List.of(Machine.program("pg_config").toString(), "--bindir")).strip());

    Postgres() throws IOException {
        if (Machine.ROOT) {
            Files.setOwner(
                    home, home.getFileSystem().getUserPrincipalLookupService().lookupPrincipalByName("postgres"));
        }
        run("initdb", "--pgdata=data", "--username=shop", "--auth=trust", "--no-sync");
        String options = "-h 127.0.0.1 -p " + port + " -c unix_socket_directories= -c fsync=off";
        run("pg_ctl", "start", "--pgdata=data", "--log=log", "--options=" + options);
        run("createdb", "--host=127.0.0.1", "--port=" + port, "--username=shop", "shop");
    }

    String url() {
        return "jdbc:postgresql://127.0.0.1:" + port + "/shop";
    }

    private void run(String program, String... arguments) throws IOException {
        List<String> command = new ArrayList<>(AS_OWNER);
        command.add(programs.resolve(program).toString());
        command.addAll(List.of(arguments));
        output(command);
    }

    private String output(List<String> command) throws IOException {
        Process process = new ProcessBuilder(command)
                .directory(home.toFile())
                .redirectErrorStream(true)
                .start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(process.onExit().join().exitValue())
                .as("%s: %s", command, output)
                .isZero();
        return output;
    }

    @Override
    public void close() throws IOException {
        run("pg_ctl", "stop", "--pgdata=data", "--mode=immediate");
        FileSystemUtils.deleteRecursively(home);
    }
}
