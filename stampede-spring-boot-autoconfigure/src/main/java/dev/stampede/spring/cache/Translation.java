package dev.stampede.spring.cache;

import dev.stampede.spring.intercept.EvictInterceptor;
import dev.stampede.spring.intercept.MethodAdvice;
import java.util.List;

/**
 * What Spring's annotations on one method become.
 *
 * @param afterwards only the evictions that follow the method, which may have to be repeated further out
 */
public record Translation(MethodAdvice advice, List<EvictInterceptor> afterwards) {}
