package dev.stampede.spring.intercept;

import java.util.List;
import java.util.stream.Stream;

/** The advice of one method. A call passes the evictors first, and then the readers in their order. */
public record MethodAdvice(List<CachedMethod> readers, List<EvictInterceptor> evictors) {

    /** Returns the advice of a method that has both this and more. */
    public MethodAdvice and(MethodAdvice more) {
        return new MethodAdvice(
                Stream.concat(readers.stream(), more.readers.stream()).toList(),
                Stream.concat(evictors.stream(), more.evictors.stream()).toList());
    }
}
