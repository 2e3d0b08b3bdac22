package dev.stampede.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.stampede.redis.transport.Script;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import org.springframework.core.io.ClassPathResource;

/** The Lua scripts of the protocol. */
final class Scripts {

    static final Script ACQUIRE = read("hash", "acquire");
    static final Script COMPLETE = read("hash", "complete");
    static final Script APPEND = read("append");
    static final Script RELEASE = read("hash", "release");
    static final Script RENEW = read("hash", "renew");
    static final Script GENERATION = read("generation");
    static final Script PENDING = read("pending");
    static final List<Script> ALL = List.of(ACQUIRE, COMPLETE, APPEND, RELEASE, RENEW, GENERATION, PENDING);

    private Scripts() {}

    private static Script read(String... files) {
        StringBuilder text = new StringBuilder();
        for (String file : files) {
            try {
                text.append(new ClassPathResource(file + ".lua", Scripts.class).getContentAsString(UTF_8));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
        return new Script(text.toString());
    }
}
