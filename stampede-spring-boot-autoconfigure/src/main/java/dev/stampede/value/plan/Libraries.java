package dev.stampede.value.plan;

import dev.stampede.ValueAdapter;
import java.lang.reflect.Field;
import java.util.List;
import java.util.ServiceLoader;

/** What the value layer needs from libraries that it does not know itself. The package of the adapters supplies it. */
public interface Libraries {

    Libraries PRESENT = ServiceLoader.load(Libraries.class, Libraries.class.getClassLoader())
            .findFirst()
            .orElseThrow();

    /** Returns Stampede's own adapters. */
    List<ValueAdapter<?, ?>> adapters();

    /** Returns whether the code of a class's {@code equals} shows that objects are equal only if these fields are. */
    boolean comparesExactly(Class<?> type, List<Field> fields);
}
