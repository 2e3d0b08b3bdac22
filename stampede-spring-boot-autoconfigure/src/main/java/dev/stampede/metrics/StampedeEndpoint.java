package dev.stampede.metrics;

import dev.stampede.core.Engine;
import dev.stampede.core.EntryReport;
import dev.stampede.core.NamedCache;
import dev.stampede.spring.operation.Operator;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import org.springframework.boot.actuate.endpoint.Access;
import org.springframework.boot.actuate.endpoint.annotation.DeleteOperation;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.annotation.Selector;
import org.springframework.boot.actuate.endpoint.annotation.Selector.Match;
import org.springframework.boot.actuate.endpoint.web.WebEndpointResponse;
import org.springframework.boot.actuate.endpoint.web.annotation.WebEndpoint;
import org.springframework.lang.Nullable;

/** The Actuator endpoint. A name is the rest of the path, since it may hold slashes. */
@WebEndpoint(id = StampedeEndpoint.ID, defaultAccess = Access.READ_ONLY)
@SuppressWarnings("deprecation") // Boot 3.5 takes only Spring's Nullable to mean an optional parameter.
public class StampedeEndpoint {

    static final String ID = "stampede";

    private final Engine engine;
    private final Operator operator;

    /** Creates the endpoint. */
    public StampedeEndpoint(Engine engine, Operator operator) {
        this.engine = engine;
        this.operator = operator;
    }

    /** Describes every name, and Redis. */
    @ReadOperation
    public Report report() {
        return Report.of(engine);
    }

    /** Describes one name, or the entries that this instance has for one of its keys. */
    @ReadOperation
    public WebEndpointResponse<?> name(
            @Selector(match = Match.ALL_REMAINING) String[] name, @Nullable String key, @Nullable String scope) {
        return answer(name, cache -> {
            Object body = key == null
                    ? Report.Name.of(cache)
                    : new Report.Entries(EntryReport.find(engine, cache, operator.entryKeys(cache.name(), key, scope)));
            return new WebEndpointResponse<>(body);
        });
    }

    /** Evicts every entry that carries a tag, from every instance. */
    @DeleteOperation
    public WebEndpointResponse<?> evictTag(String tag, @Nullable String scope) {
        return orBadRequest(() -> {
            operator.evictTag(tag, scope);
            return new WebEndpointResponse<>(WebEndpointResponse.STATUS_NO_CONTENT);
        });
    }

    /** Evicts a key, or without one the whole name, from every instance. */
    @DeleteOperation
    public WebEndpointResponse<?> evict(
            @Selector(match = Match.ALL_REMAINING) String[] name, @Nullable String key, @Nullable String scope) {
        return answer(name, cache -> {
            operator.evict(cache.name(), key, scope);
            return new WebEndpointResponse<>(WebEndpointResponse.STATUS_NO_CONTENT);
        });
    }

    private WebEndpointResponse<?> answer(String[] path, Function<NamedCache, WebEndpointResponse<?>> action) {
        String name = String.join("/", path);
        for (NamedCache cache : engine.caches()) {
            if (cache.name().equals(name)) {
                return orBadRequest(() -> action.apply(cache));
            }
        }
        return new WebEndpointResponse<>(WebEndpointResponse.STATUS_NOT_FOUND);
    }

    private static WebEndpointResponse<?> orBadRequest(Supplier<WebEndpointResponse<?>> action) {
        try {
            return action.get();
        } catch (IllegalArgumentException e) {
            return badRequest(String.valueOf(e.getMessage()));
        }
    }

    static WebEndpointResponse<?> badRequest(String message) {
        return new WebEndpointResponse<>(Map.of("message", message), WebEndpointResponse.STATUS_BAD_REQUEST);
    }
}
