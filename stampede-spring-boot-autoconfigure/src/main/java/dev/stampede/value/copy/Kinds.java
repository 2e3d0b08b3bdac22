package dev.stampede.value.copy;

import java.io.File;
import java.math.MathContext;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URL;
import java.nio.file.Path;
import java.time.format.DateTimeFormatter;
import java.util.AbstractList;
import java.util.AbstractMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Decides, once for each class, how its instances are treated. */
final class Kinds {
    /** Immutable, beside the {@link Scalars}. */
    private static final List<Class<?>> JDK_IMMUTABLES = List.of(
            Class.class,
            DateTimeFormatter.class,
            File.class,
            InetAddress.class,
            InetSocketAddress.class,
            MathContext.class,
            Path.class,
            Pattern.class,
            URL.class);

    private static final Map<String, Shape> BUILT_IN = new HashMap<>();
    private static final Map<Class<?>, Kind> JDK = new HashMap<>();
    private static final PerClass<Kind> CACHE = new PerClass<>(Kinds::classify);

    /** Where the tables of the JDK's classes enter their rows. */
    interface Table {
        /** Enters a shape under its name, and as the kind of some classes. */
        Shape add(Shape shape, Class<?>... classes);

        void choose(Class<?> type, Kind kind);
    }

    static {
        Table table = new Table() {
            @Override
            public Shape add(Shape shape, Class<?>... classes) {
                BUILT_IN.putIfAbsent(shape.name(), shape);
                for (Class<?> type : classes) {
                    choose(type, shape);
                }
                return shape;
            }

            @Override
            public void choose(Class<?> type, Kind kind) {
                JDK.put(type, kind);
            }
        };
        Containers.enter(table);
        Wrapper.enter(table);
        Boxes.enter(table);
    }

    private Kinds() {}

    static Kind of(Class<?> type) {
        return CACHE.get(type);
    }

    static @Nullable Shape builtIn(String name) {
        return BUILT_IN.get(name);
    }

    private static Kind classify(Class<?> type) {
        try {
            if (Enum.class.isAssignableFrom(type)) {
                return Kind.LEAF;
            } else if (type == Wrapper.Contents.class) {
                return value -> Containers.plain(((Wrapper.Contents) value).view());
            } else if (type.isArray()) {
                return type.getComponentType().isPrimitive() ? new PrimitiveArray(type) : new ObjectArray(type);
            } else if (Live.is(type)) {
                return Kind.refused("is a " + type.getName() + ", which is live");
            }
            return Fields.isJdk(type) ? ofJdk(type) : ofApplication(type);
        } catch (ReflectiveOperationException | RuntimeException | LinkageError failure) {
            return closed(type);
        }
    }

    private static Kind ofJdk(Class<?> type) {
        Kind known = JDK.get(type);
        if (known != null) {
            return known;
        } else if (type == Object.class
                || Scalars.contains(type)
                || JDK_IMMUTABLES.stream().anyMatch(immutable -> immutable.isAssignableFrom(type))) {
            return Kind.LEAF;
        } else if (Closure.covers(type)) {
            return new Closure(type);
        } else if (Map.Entry.class.isAssignableFrom(type)) {
            return (Kind.StandIn) value -> new AbstractMap.SimpleEntry<>((Map.Entry<?, ?>) value);
        } else if (Containers.isView(type)) {
            return Containers::plain;
        }
        return closed(type);
    }

    private static Kind ofApplication(Class<?> type) throws ReflectiveOperationException {
        if (Hibernate.isProxy(type)) {
            return Hibernate.proxy(type);
        } else if (Hibernate.isCollection(type)) {
            return Hibernate.collection(type);
        }
        Class<?> base = Fields.of(type).closedBase();
        // These two hide only a modification count and cached views.
        if (base == null || base == AbstractList.class || base == AbstractMap.class) {
            return type.isHidden() ? new Closure(type) : new Bean(type, new Members(type));
        }
        Kind subclass =
                EntrySubclass.covers(base) ? new EntrySubclass(type, base, new Members(type)) : Subclass.of(type);
        return subclass == null ? closed(type) : subclass;
    }

    private static Kind closed(Class<?> type) {
        return Kind.refused("is a " + type.getName() + ", whose state is hidden and cannot be copied");
    }
}
