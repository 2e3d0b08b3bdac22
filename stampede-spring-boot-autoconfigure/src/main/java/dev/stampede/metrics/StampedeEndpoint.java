package dev.stampede.metrics;

import dev.stampede.core.Engine;
import dev.stampede.core.NamedCache;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.actuate.endpoint.Access;
import org.springframework.boot.actuate.endpoint.annotation.DeleteOperation;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.annotation.Selector;
import org.springframework.boot.actuate.endpoint.annotation.Selector.Match;
import org.springframework.boot.actuate.endpoint.web.WebEndpointResponse;
import org.springframework.boot.actuate.endpoint.web.annotation.WebEndpoint;

/** The Actuator endpoint. A name is the rest of the path, since it may hold slashes. */
@WebEndpoint(id = "stampede", defaultAccess = Access.READ_ONLY)
public class StampedeEndpoint {

    private final Engine engine;
    private final BiConsumer<String, @Nullable String> evictor;
    private final Consumer<String> tagEvictor;

    /**
     * Creates the endpoint.
     *
     * @param evictor evicts the text of a key from a name, or with null all of it; for a key that it cannot read it
     *     throws an {@link IllegalArgumentException} whose message does not hold the key
     * @param tagEvictor evicts a tag
     */
    public StampedeEndpoint(Engine engine, BiConsumer<String, @Nullable String> evictor, Consumer<String> tagEvictor) {
        this.tagEvictor = tagEvictor;
        this.engine = engine;
        this.evictor = evictor;
    }

    /** Describes every name, and Redis. */
    @ReadOperation
    public Report report() {
        return Report.of(engine);
    }

    /** Describes one name. Null, which is a 404, stands for an unknown one. */
    @ReadOperation
    public Report.@Nullable Name name(@Selector(match = Match.ALL_REMAINING) String[] name) {
        return find(name).map(Report.Name::of).orElse(null);
    }

    /** Evicts every entry that carries a tag, from every instance. */
    @DeleteOperation
    public void evictTag(String tag) {
        tagEvictor.accept(tag);
    }

    /** Evicts a key, or without one the whole name, from every instance. */
    @DeleteOperation
    @SuppressWarnings("deprecation") // Boot 3.5 does not take JSpecify's annotation to mean an optional parameter.
    public WebEndpointResponse<Map<String, String>> evict(
            @Selector(match = Match.ALL_REMAINING) String[] name, @org.springframework.lang.Nullable String key) {
        Optional<NamedCache> cache = find(name);
        if (cache.isEmpty()) {
            return new WebEndpointResponse<>(WebEndpointResponse.STATUS_NOT_FOUND);
        }
        try {
            evictor.accept(cache.get().name(), key);
            return new WebEndpointResponse<>(WebEndpointResponse.STATUS_NO_CONTENT);
        } catch (IllegalArgumentException e) {
            return new WebEndpointResponse<>(
                    Map.of("message", String.valueOf(e.getMessage())), WebEndpointResponse.STATUS_BAD_REQUEST);
        }
    }

    private Optional<NamedCache> find(String[] path) {
        String name = String.join("/", path);
        return engine.caches().stream()
                .filter(cache -> cache.name().equals(name))
                .findFirst();
    }
}
