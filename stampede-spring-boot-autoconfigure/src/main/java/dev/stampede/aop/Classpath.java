package dev.stampede.aop;

import org.springframework.util.ClassUtils;

/** Tells which of the optional libraries an application has. */
final class Classpath {

    private Classpath() {}

    static boolean has(String className) {
        return ClassUtils.isPresent(className, Classpath.class.getClassLoader());
    }
}
