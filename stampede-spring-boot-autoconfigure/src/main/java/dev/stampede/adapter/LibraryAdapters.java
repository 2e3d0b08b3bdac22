package dev.stampede.adapter;

import dev.stampede.ValueAdapter;
import dev.stampede.value.plan.Libraries;
import jakarta.persistence.criteria.Selection;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;
import org.springframework.data.domain.Window;
import org.springframework.util.ClassUtils;

/** Lists the adapters of the libraries that are on the class path. The value layer finds this class as a service. */
public final class LibraryAdapters implements Libraries {

    private static final String TUPLE = "is part of a Tuple's query. Select a record, an interface or an Object[]";
    private static final String WINDOW = "is a Window. Return a record of its content and its last position";

    @Override
    public List<ValueAdapter<?, ?>> adapters() {
        List<ValueAdapter<?, ?>> adapters = new ArrayList<>();
        if (isPresent("org.hibernate.Hibernate") && isPresent("org.springframework.orm.jpa.EntityManagerHolder")) {
            adapters.addAll(List.of(LazyProxies.adapter(), LazyProxies.interceptorAdapter(), LazyCollection.adapter()));
            adapters.add(SimpleAdapter.refusing(Selection.class, TUPLE));
        }
        if (isPresent("org.springframework.data.projection.TargetAware")) {
            adapters.addAll(List.of(Projections.adapter(), SimpleAdapter.refusing(Window.class, WINDOW)));
        }
        if (isPresent("com.google.protobuf.MessageLite")) {
            adapters.add(new ProtobufAdapter());
        }
        if (isPresent("com.google.common.collect.ImmutableList")) {
            adapters.addAll(Guava.adapters());
        }
        if (isPresent("org.joda.time.DateTime")) {
            adapters.addAll(JodaTime.adapters());
        }
        return adapters;
    }

    @Override
    public boolean comparesExactly(Class<?> type, List<Field> fields) {
        return EqualsReader.comparesExactly(type, fields);
    }

    private static boolean isPresent(String className) {
        return ClassUtils.isPresent(className, LibraryAdapters.class.getClassLoader());
    }
}
