package dev.stampede.spring.context;

import java.util.Optional;
import org.springframework.security.core.context.ReactiveSecurityContextHolder;
import reactor.core.publisher.Mono;

/** Reads Spring Security's Reactor context. It is loaded only if a reactive method's expression mentions the user. */
public final class ReactiveUser {

    private ReactiveUser() {}

    /** Returns the subscriber's authentication, if it has one. */
    public static Mono<Optional<Object>> current() {
        return ReactiveSecurityContextHolder.getContext()
                .map(context -> Optional.<Object>ofNullable(context.getAuthentication()))
                .defaultIfEmpty(Optional.empty());
    }
}
