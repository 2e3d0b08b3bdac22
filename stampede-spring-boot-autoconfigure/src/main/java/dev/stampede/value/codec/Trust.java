package dev.stampede.value.codec;

import dev.stampede.value.copy.Snapshot;
import dev.stampede.value.copy.UnshareableException;
import dev.stampede.value.plan.Fields;
import dev.stampede.value.plan.Node;
import dev.stampede.value.plan.Plan;
import dev.stampede.value.plan.Plans;
import dev.stampede.value.plan.Scalar;
import dev.stampede.value.plan.Types;
import java.lang.reflect.Field;
import java.lang.reflect.GenericArrayType;
import java.lang.reflect.Modifier;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.lang.reflect.WildcardType;
import java.net.URL;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Collections;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Decides by name, before a class is loaded, whether a stored value may hold it. */
final class Trust {
    /** Of the JDK's classes, only those in the table of types have a plan, so no other can be instantiated. */
    private static final Pattern BUILT_IN = Pattern.compile(String.join(
            "|",
            "java\\..*",
            "\\[+[ZBCSIJFD]",
            "dev\\.stampede\\.adapter\\.\\w+\\$\\w+Surrogate",
            "org\\.springframework\\.(data\\.(domain|geo)|http)\\.[\\w$]+",
            "org\\.springframework\\.(data\\.(util\\.Pair|web\\.PagedModel)|core\\.io\\.ByteArrayResource)",
            "org\\.springframework\\.util\\.(\\w*MultiValueMap\\w*|LinkedCaseInsensitiveMap|MimeType)(\\$\\w+)?",
            "org\\.springframework\\.security\\.core\\.(userdetails\\.User(\\$\\w+)?|authority\\.\\w+Authority)",
            "(tools|com\\.fasterxml)\\.jackson\\.databind\\.node\\.\\w+",
            "kotlin\\.(Pair|Triple|Unit|\\w+LazyImpl|collections\\.[\\w.$]+)",
            "com\\.google\\.(common\\.(collect|base)|protobuf)\\.[\\w$]+",
            "org\\.joda\\.time\\.[\\w$]+",
            "javax\\.money\\.\\w+Context|org\\.javamoney\\.moneta\\.(\\w*Money|(spi|internal)\\.JDKCurrencyAdapter)"));

    private static final Pattern ARRAY = Pattern.compile("\\[+L(.*);");

    private final Type declared;
    private final ClassLoader loader;
    private final List<String> packages;

    /** Only names that resolve are remembered, so garbage cannot fill the map. */
    private final Map<String, Plan> plans = new ConcurrentHashMap<>();

    private final Map<String, Class<?>> classes = new ConcurrentHashMap<>();
    private volatile @Nullable SortedMap<String, Class<?>> reachable;

    Trust(Type declared, ClassLoader loader, List<String> packages) {
        this.declared = declared;
        this.loader = loader;
        this.packages = List.copyOf(packages);
    }

    /** Returns the plan that a stored value names. */
    Plan plan(String name) throws CodecException {
        Plan plan = plans.get(name);
        if (plan == null) {
            plan = Plans.builtIn(name, loader);
            plan = plan != null ? plan : planOfClass(name);
            plans.put(name, plan);
        }
        return plan;
    }

    /** Loads a trusted class without initialising it. */
    Class<?> load(String name) throws CodecException {
        Class<?> type = classes.get(name);
        if (type == null) {
            type = loadIfTrusted(name);
            classes.put(name, type);
        }
        return type;
    }

    private Plan planOfClass(String name) throws CodecException {
        Class<?> type = load(name.split("#", 2)[0]);
        Plan plan = Plans.named(type, name);
        if (plan == null || (plan instanceof Scalar constant && !isImmutable(constant))) {
            throw new CodecException("the fields of " + type.getName() + " have changed since the value was stored");
        }
        return plan;
    }

    /** A constant that was immutable in the release that stored its name need not be in this one. */
    private static boolean isImmutable(Scalar constant) {
        try {
            return !(Snapshot.take(constant.instance()).parts().root() instanceof Node);
        } catch (UnshareableException e) {
            return false;
        }
    }

    private Class<?> loadIfTrusted(String name) throws CodecException {
        Matcher array = ARRAY.matcher(name);
        String element = array.matches() ? array.group(1) : name;
        if (!isTrusted(element)) {
            // Stored bytes may be anything, so a name is shown only if a class file bears it.
            throw new CodecException((folderOf(element) != null ? element : "a class in the value")
                    + " is not trusted; add its package to stampede.redis.trusted-packages");
        }
        try {
            return Class.forName(name, false, loader);
        } catch (ClassNotFoundException e) {
            throw new CodecException("a class in the value is not on the class path; set distributed = false");
        }
    }

    /** Returns the fields of the application's classes that the declared type names, as text. */
    String layout() {
        return reachable().values().stream()
                .filter(type -> type.getClassLoader() != null)
                .flatMap(type -> Arrays.stream(type.getDeclaredFields()))
                .filter(field -> !Modifier.isStatic(field.getModifiers()) && !field.isSynthetic())
                .map(Fields::describe)
                .sorted()
                .collect(Collectors.joining(","));
    }

    private boolean isTrusted(String name) {
        return packages.stream().anyMatch(trusted -> name.startsWith(trusted + "."))
                || BUILT_IN.matcher(name).matches()
                || reachable().containsKey(name)
                || isBesideAReachableClass(name);
    }

    /** Returns whether a class is in the same package of the same jar as one that the declared type names. */
    private boolean isBesideAReachableClass(String name) {
        String folder = folderOf(name);
        return folder != null
                && reachable().values().stream()
                        .anyMatch(type -> !Types.isJdk(type) && folder.equals(folderOf(type.getName())));
    }

    private @Nullable String folderOf(String className) {
        URL file = loader.getResource(className.replace('.', '/') + ".class");
        return file == null
                ? null
                : file.toString().substring(0, file.toString().lastIndexOf('/'));
    }

    /** The classes that the declared type names: through type arguments, fields and permitted subclasses. */
    private SortedMap<String, Class<?>> reachable() {
        SortedMap<String, Class<?>> names = reachable;
        if (names == null) {
            names = new TreeMap<>();
            Set<Type> seen = new HashSet<>();
            Deque<Type> pending = new ArrayDeque<>(List.of(declared));
            for (Type type = pending.poll(); type != null; type = pending.poll()) {
                if (seen.add(type)) {
                    Class<?> named = type instanceof Class<?> plain ? plain : Object.class;
                    names.put(named.getName(), named);
                    follow(type, pending);
                }
            }
            reachable = names;
        }
        return names;
    }

    private static void follow(Type type, Deque<Type> pending) {
        if (type instanceof ParameterizedType generic) {
            pending.add(generic.getRawType());
            Collections.addAll(pending, generic.getActualTypeArguments());
        } else if (type instanceof GenericArrayType array) {
            pending.add(array.getGenericComponentType());
        } else if (type instanceof WildcardType wildcard) {
            Collections.addAll(pending, wildcard.getUpperBounds());
        } else if (type instanceof TypeVariable<?> variable) {
            Collections.addAll(pending, variable.getBounds());
        } else if (type instanceof Class<?> array && array.isArray()) {
            pending.add(array.getComponentType());
        } else if (type instanceof Class<?> named && named.getClassLoader() != null) {
            if (named.getGenericSuperclass() != null) {
                pending.add(named.getGenericSuperclass());
            }
            if (named.isSealed()) {
                Collections.addAll(pending, named.getPermittedSubclasses());
            }
            for (Field field : named.getDeclaredFields()) {
                if (!Modifier.isStatic(field.getModifiers())) {
                    pending.add(field.getGenericType());
                }
            }
        }
    }
}
