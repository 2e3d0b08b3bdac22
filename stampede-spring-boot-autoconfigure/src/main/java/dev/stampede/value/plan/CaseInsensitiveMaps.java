package dev.stampede.value.plan;

import dev.stampede.value.plan.CollectionPlan.Setting;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.util.Locale;

/**
 * Makes the plan of Spring's {@code LinkedCaseInsensitiveMap}, which holds HTTP headers and the rows of a
 * {@code JdbcTemplate}. It cannot go by its fields, since one of them is a subclass of {@code LinkedHashMap}.
 */
final class CaseInsensitiveMaps {

    static final String NAME = "org.springframework.util.LinkedCaseInsensitiveMap";

    private CaseInsensitiveMaps() {}

    static Plan plan(Class<?> type) throws ReflectiveOperationException {
        Method getLocale = type.getMethod("getLocale");
        Constructor<?> constructor = type.getConstructor(int.class, Locale.class);
        Setting locale = new Setting(Locale.class, getLocale::invoke);
        return new CollectionPlan(NAME, type, locale, (setting, size) -> constructor.newInstance(size, setting));
    }
}
