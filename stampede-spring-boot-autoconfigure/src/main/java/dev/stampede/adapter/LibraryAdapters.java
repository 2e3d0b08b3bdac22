package dev.stampede.adapter;

import dev.stampede.ValueAdapter;
import dev.stampede.value.plan.AdaptedPlan;
import java.util.ArrayList;
import java.util.List;
import org.springframework.util.ClassUtils;

/** Lists the adapters of the libraries that are on the class path. The value layer finds this class as a service. */
public final class LibraryAdapters implements AdaptedPlan.BuiltIn {

    @Override
    public List<ValueAdapter<?, ?>> adapters() {
        List<ValueAdapter<?, ?>> adapters = new ArrayList<>();
        if (isPresent("org.hibernate.Hibernate") && isPresent("org.springframework.orm.jpa.EntityManagerHolder")) {
            adapters.addAll(List.of(LazyProxies.adapter(), LazyProxies.interceptorAdapter()));
            adapters.addAll(List.of(LazyCollection.adapter(), Tuples.adapter()));
        }
        if (isPresent("org.springframework.data.projection.TargetAware")) {
            adapters.addAll(List.of(Projections.adapter(), Windows.adapter()));
        }
        if (isPresent("com.google.protobuf.MessageLite")) {
            adapters.add(ProtobufAdapter.create());
        }
        if (isPresent("com.google.common.collect.ImmutableList")) {
            adapters.addAll(Guava.adapters());
        }
        if (isPresent("org.joda.time.DateTime")) {
            adapters.addAll(JodaTime.adapters());
        }
        return adapters;
    }

    private static boolean isPresent(String className) {
        return ClassUtils.isPresent(className, LibraryAdapters.class.getClassLoader());
    }
}
