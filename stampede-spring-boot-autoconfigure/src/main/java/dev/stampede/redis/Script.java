package dev.stampede.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lettuce.core.codec.Base16;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.springframework.core.io.ClassPathResource;

/** The Lua scripts. Each touches one key, so that it runs on Cluster as it does elsewhere. */
enum Script {
    ACQUIRE("hash", "acquire"),
    COMPLETE("hash", "complete"),
    CONFIRM("hash", "confirm"),
    RELEASE("hash", "release"),
    RENEW("hash", "renew"),
    GENERATION("generation");

    final String source;
    final String sha;

    Script(String... files) {
        StringBuilder text = new StringBuilder();
        for (String file : files) {
            try {
                text.append(new ClassPathResource(file + ".lua", Script.class).getContentAsString(UTF_8));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
        source = text.toString();
        sha = Base16.digest(source.getBytes(UTF_8));
    }
}
