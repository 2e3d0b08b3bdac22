package dev.stampede.behaviour.values;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.Coalesced;
import dev.stampede.testing.App;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** An application on the module path, or in a trimmed runtime, has {@code jdk.unsupported} only if it asks for it. */
class MissingModuleTest {

    static class Basket {
        final List<String> items = new ArrayList<>(List.of("tea"));
    }

    public static class Baskets {
        @Coalesced(ttl = "1h")
        public Basket basket() {
            return new Basket();
        }

        public static void main(String[] args) {
            try (App app = App.with(Baskets.class).start()) {
                System.out.println("started");
                app.bean(Baskets.class).basket();
                System.out.println("got " + app.bean(Baskets.class).basket().items);
            }
        }
    }

    @Test
    void startUpNamesTheModuleAndCallsStillWork() throws Exception {
        Process process = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "--limit-modules=java.se",
                        "-XX:TieredStopAtLevel=1",
                        "-cp",
                        System.getProperty("java.class.path"),
                        Baskets.class.getName())
                .redirectErrorStream(true)
                .start();

        assertThat(new String(process.getInputStream().readAllBytes(), UTF_8))
                .containsSubsequence("--add-modules jdk.unsupported", "started", "got [tea]")
                .contains("cannot be copied without the module jdk.unsupported");
        assertThat(process.waitFor()).isZero();
    }
}
