package dev.stampede.value.plan;

import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Field;

/**
 * Makes objects without running any of the application's constructors. The JDK exports a way for serialization
 * libraries, in {@code jdk.unsupported}. It is found by name, since javac warns if the source names it.
 */
public final class Allocators {

    /** False on the module path or in a trimmed runtime, unless the application asks for the module. */
    public static final boolean AVAILABLE =
            ModuleLayer.boot().findModule("jdk.unsupported").isPresent();

    private Allocators() {}

    /**
     * {@code ()Object}: an object with every field unset. The JIT compiles this as it would {@code new}. It is not one
     * of the methods of {@code Unsafe} that access memory, and which newer JDKs warn of.
     */
    static MethodHandle blank(Class<?> type) {
        if (!AVAILABLE) {
            throw new Refusal("cannot be copied without the module jdk.unsupported. Add it with --add-modules");
        }
        try {
            Class<?> unsafe = Class.forName("sun.misc.Unsafe");
            Field instance = unsafe.getDeclaredField("theUnsafe");
            instance.setAccessible(true);
            MethodHandle allocate = MethodHandles.lookup()
                    .findVirtual(unsafe, "allocateInstance", methodType(Object.class, Class.class));
            return MethodHandles.insertArguments(allocate, 0, instance.get(null), type);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }
}
