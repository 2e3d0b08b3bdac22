package dev.stampede.spring.settings;

import org.springframework.util.ClassUtils;

/** Tells which of the optional libraries an application has. */
public final class Classpath {

    private Classpath() {}

    public static boolean has(String className) {
        return ClassUtils.isPresent(className, Classpath.class.getClassLoader());
    }
}
