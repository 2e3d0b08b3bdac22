package dev.stampede.autoconfigure;

import dev.stampede.CacheHandle;
import dev.stampede.Coalesced;
import dev.stampede.CoalescedEvict;
import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.aot.BeanRegistrationAotContribution;
import org.springframework.beans.factory.aot.BeanRegistrationAotProcessor;
import org.springframework.beans.factory.support.RegisteredBean;
import org.springframework.cache.annotation.CacheEvict;
import org.springframework.cache.annotation.CachePut;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.annotation.Caching;
import org.springframework.core.ResolvableType;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.core.annotation.MergedAnnotations.SearchStrategy;
import org.springframework.util.ReflectionUtils;

/** Tells AOT processing of the keys and values of a bean's annotated methods, and of the handles in its fields. */
final class BeanHints implements BeanRegistrationAotProcessor {

    private static final List<Class<? extends Annotation>> CACHING = List.of(
            Coalesced.class, CoalescedEvict.class, Cacheable.class, CachePut.class, CacheEvict.class, Caching.class);

    @Override
    public @Nullable BeanRegistrationAotContribution processAheadOfTime(RegisteredBean bean) {
        List<ResolvableType> types = dataOf(bean.getBeanClass());
        return types.isEmpty()
                ? null
                : (generation, code) ->
                        types.forEach(new DataHints(generation.getRuntimeHints().reflection())::register);
    }

    private static List<ResolvableType> dataOf(Class<?> bean) {
        List<ResolvableType> types = new ArrayList<>();
        MergedAnnotations onClass = MergedAnnotations.from(bean, SearchStrategy.TYPE_HIERARCHY);
        try {
            for (Method method : ReflectionUtils.getAllDeclaredMethods(bean)) {
                MergedAnnotations annotations = MergedAnnotations.from(method, SearchStrategy.TYPE_HIERARCHY);
                if (CACHING.stream().anyMatch(annotations::isPresent)
                        || CACHING.stream().anyMatch(onClass::isPresent)) {
                    types.add(ResolvableType.forMethodReturnType(method, bean));
                    for (int i = 0; i < method.getParameterCount(); i++) {
                        types.add(ResolvableType.forMethodParameter(method, i, bean));
                    }
                }
            }
            ReflectionUtils.doWithFields(
                    bean,
                    field -> types.addAll(
                            List.of(ResolvableType.forField(field, bean).getGenerics())),
                    field -> field.getType() == CacheHandle.class);
        } catch (IllegalStateException e) {
            // Its members mention an optional library that is absent.
        }
        return types;
    }
}
