package dev.stampede.value.codec;

import dev.stampede.value.copy.Snapshot;
import dev.stampede.value.copy.UnshareableException;
import dev.stampede.value.plan.AdaptedPlan;
import dev.stampede.value.plan.Fields;
import dev.stampede.value.plan.JdkTypes;
import dev.stampede.value.plan.Node;
import dev.stampede.value.plan.Plan;
import dev.stampede.value.plan.Plans;
import dev.stampede.value.plan.Refusal;
import dev.stampede.value.plan.Scalar;
import dev.stampede.value.plan.Slot;
import dev.stampede.value.plan.Types;
import java.lang.reflect.Type;
import java.net.URL;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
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

    /** No class loader knows these by name. */
    private static final Map<String, Class<?>> PRIMITIVES = Stream.of(
                    boolean.class,
                    byte.class,
                    char.class,
                    short.class,
                    int.class,
                    long.class,
                    float.class,
                    double.class,
                    void.class)
            .collect(Collectors.toMap(Class::getName, type -> type));

    private final Slot declared;
    private final ClassLoader loader;
    private final List<String> packages;

    /** Only names that resolve are remembered, so garbage cannot fill the map. */
    private final Map<String, Plan> plans = new ConcurrentHashMap<>();

    private volatile @Nullable Map<String, Class<?>> reachable;

    Trust(Slot declared, ClassLoader loader, List<String> packages) {
        this.declared = declared;
        this.loader = loader;
        this.packages = List.copyOf(packages);
    }

    /** Returns the plan that a stored value names. */
    Plan plan(String name) {
        Plan plan = plans.get(name);
        if (plan == null) {
            // This may initialise a class, which must not happen under a lock of the map.
            plan = find(name);
            plans.put(name, plan);
        }
        return plan;
    }

    private Plan find(String name) {
        Plan builtIn = name.startsWith(AdaptedPlan.PREFIX) ? AdaptedPlan.named(name, loader) : JdkTypes.named(name);
        if (builtIn != null) {
            return builtIn;
        } else if (name.startsWith(Format.CLASS)) {
            return Scalar.constant(name, load(name.substring(Format.CLASS.length())));
        }
        Class<?> type = load(name.split("#", 2)[0]);
        Plan plan = Plans.named(type, name);
        if (plan == null || (plan instanceof Scalar<?> constant && !isImmutable(constant))) {
            throw new Refusal("was stored earlier, and the fields of " + type.getName() + " have changed since");
        }
        return plan;
    }

    /** A constant that was immutable in the release that stored its name need not be in this one. */
    private static boolean isImmutable(Scalar<?> constant) {
        try {
            return !(Snapshot.take(constant.instance()).parts().root() instanceof Node);
        } catch (UnshareableException e) {
            return false;
        }
    }

    /** Loads a trusted class without initialising it. */
    private Class<?> load(String name) {
        if (PRIMITIVES.containsKey(name)) {
            return PRIMITIVES.get(name);
        }
        String element = name.replaceFirst("^\\[+L(.*);$", "$1");
        if (!isTrusted(element)) {
            // Stored bytes may be anything, so a name is shown only if a class file bears it.
            throw new Refusal("holds " + (folderOf(element) != null ? element : "a class")
                    + ", which is not trusted. Add its package to stampede.redis.trusted-packages");
        }
        try {
            return Class.forName(name, false, loader);
        } catch (ClassNotFoundException e) {
            throw new Refusal("holds a class that is not on the class path. Return a DTO");
        }
    }

    /** Returns the classes that the declared type names, and the fields of the application's among them, as text. */
    String layout() {
        Stream<String> fields = reachable().values().stream()
                .filter(type -> type.getClassLoader() != null)
                .flatMap(Fields::declaredBy)
                .filter(field -> !field.isSynthetic())
                .map(Fields::describe);
        return Stream.concat(reachable().keySet().stream(), fields).sorted().collect(Collectors.joining(","));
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
    private Map<String, Class<?>> reachable() {
        Map<String, Class<?>> names = reachable;
        if (names == null) {
            names = new HashMap<>();
            follow(declared, names);
            reachable = names;
        }
        return names;
    }

    private static void follow(Slot slot, Map<String, Class<?>> names) {
        slot.arguments.forEach(argument -> follow(argument, names));
        slot.otherBounds.forEach(bound -> follow(bound, names));
        Class<?> type = slot.raw;
        if (names.putIfAbsent(type.getName(), type) == null && type.getClassLoader() != null) {
            List<Type> named = new ArrayList<>();
            Optional.ofNullable(type.getGenericSuperclass()).ifPresent(named::add);
            Optional.ofNullable(type.getPermittedSubclasses()).map(List::of).ifPresent(named::addAll);
            Fields.declaredBy(type).forEach(field -> named.add(field.getGenericType()));
            named.forEach(each -> follow(Slot.of(each), names));
        }
    }
}
