package dev.stampede.value.plan;

import static dev.stampede.value.plan.Mutability.IMMUTABLE;
import static dev.stampede.value.plan.Mutability.MUTABLE;
import static java.util.Objects.requireNonNull;

import dev.stampede.value.plan.CollectionPlan.Setting;
import java.lang.reflect.Type;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The rows of {@link JdkTypes} for collections, maps and their views. */
@SuppressWarnings("JdkObsolete") // Applications return them.
public final class JdkCollections {

    private static final Pattern VIEWS = Pattern.compile(
            "java\\.util\\.(concurrent\\.)?("
                    + "(AbstractList|AbstractMap|ArrayList|ConcurrentHashMap|CopyOnWriteArrayList|EnumMap"
                    + "|HashMap|ImmutableCollections|LinkedHashMap|LinkedHashSet|LinkedList|TreeMap)\\$.*"
                    + "|stream\\.Collectors\\$Partition|ReverseOrder\\w+View.*|Collections\\$(CopiesList|UnmodifiableMap\\$.*))");

    private static final Setting COMPARATOR = new Setting(Comparator.class, JdkCollections::comparator);
    private static final Setting ACCESS_ORDER = new Setting(boolean.class, JdkCollections::isInAccessOrder);
    private static final Setting ENUM_TYPE = new Setting(Class.class, JdkCollections::enumType);

    private final TypeTable table;

    JdkCollections(TypeTable table) {
        this.table = table;
    }

    void addAll() {
        lists();
        setsAndMaps();
        fixedSizes();
        views();
    }

    /** Returns whether this class of the JDK is a view of another collection, such as a {@code subList}. */
    public static boolean isView(Class<?> type) {
        return (Collection.class.isAssignableFrom(type) || Map.class.isAssignableFrom(type))
                && VIEWS.matcher(type.getName()).matches();
    }

    /** Returns the plan of the plain collection or map that keeps the contents and order of this one. */
    Plan plain(Object container) {
        Class<?> type;
        if (container instanceof Map) {
            type = container instanceof SortedMap ? TreeMap.class : LinkedHashMap.class;
        } else if (container instanceof SortedSet) {
            type = TreeSet.class;
        } else if (container instanceof Set) {
            type = LinkedHashSet.class;
        } else {
            type = container instanceof Deque ? LinkedList.class : ArrayList.class;
        }
        return plan(type);
    }

    private void lists() {
        table.add(new CollectionPlan.OfArrayList(), ArrayList.class);
        add(LinkedList.class, LinkedList::new);
        add(ArrayDeque.class, ArrayDeque::new);
        add(CopyOnWriteArrayList.class, CopyOnWriteArrayList::new);
    }

    private void setsAndMaps() {
        add(Properties.class, Properties::new);
        add(ConcurrentHashMap.class, ConcurrentHashMap::new);
        add(ConcurrentHashMap.KeySetView.class, ConcurrentHashMap::newKeySet);
        sorted(TreeSet.class, TreeSet::new);
        sorted(TreeMap.class, TreeMap::new);
        add(LinkedHashSet.class, null, (none, size) -> new LinkedHashSet<>(capacity(size)));
        add(
                LinkedHashMap.class,
                ACCESS_ORDER,
                (access, size) -> new LinkedHashMap<>(capacity(size), 0.75f, Boolean.TRUE.equals(access)));
        // The order of a hash table depends on its hidden size and on the JVM, so only a linked one can keep it.
        table.choose(HashSet.class, plan(LinkedHashSet.class));
        table.choose(HashMap.class, plan(LinkedHashMap.class));
        add(EnumMap.class, ENUM_TYPE, (type, size) -> enumContainer(type, true));
        add(EnumSet.class, ENUM_TYPE, (type, size) -> enumContainer(type, false));
        table.choose(EnumSet.noneOf(Mutability.class).getClass(), plan(EnumSet.class));
        table.choose(EnumSet.noneOf(Character.UnicodeScript.class).getClass(), plan(EnumSet.class));
        table.choose(Properties.class, value -> {
            if (!((Properties) value).keySet().containsAll(((Properties) value).stringPropertyNames())) {
                throw new Refusal("is a Properties with defaults, which are hidden. Copy them into it");
            }
            return plan(Properties.class);
        });
    }

    private void fixedSizes() {
        Plan listOf = fixed("List.of", IMMUTABLE, List::of);
        Plan toList =
                fixed("Stream.toList", IMMUTABLE, parts -> Arrays.stream(parts).toList());
        table.choose(List.of().getClass(), value -> allowsNull((List<?>) value) ? toList : listOf);
        fixed("Arrays.asList", MUTABLE, Arrays::asList);
        fixed("singletonList", IMMUTABLE, parts -> Collections.singletonList(parts[0]));
        fixed("singleton", IMMUTABLE, parts -> Collections.singleton(parts[0]));
        fixed("singletonMap", IMMUTABLE, parts -> Collections.singletonMap(parts[0], parts[1]));
        Map.of(
                        "emptyList", Collections.emptyList(),
                        "emptySet", Collections.emptySet(),
                        "emptyMap", Collections.emptyMap(),
                        "emptySortedSet", Collections.emptySortedSet(),
                        "emptySortedMap", Collections.emptySortedMap(),
                        "reverseOrder", Collections.reverseOrder(),
                        "caseInsensitiveOrder", String.CASE_INSENSITIVE_ORDER)
                .forEach((name, instance) -> table.add(Scalar.constant(name, instance), instance.getClass()));
    }

    @SuppressWarnings("unchecked") // Class literals are raw.
    private void views() {
        table.choose(ViewPlan.Contents.class, value -> plain(((ViewPlan.Contents) value).collection()));
        view("unmodifiableCollection", Collection.class, Collections::unmodifiableCollection);
        view("unmodifiableList", List.class, Collections::unmodifiableList);
        view("unmodifiableSet", Set.class, Collections::unmodifiableSet);
        view("unmodifiableSortedSet", SortedSet.class, Collections::unmodifiableSortedSet);
        view("unmodifiableMap", Map.class, Collections::unmodifiableMap);
        view("unmodifiableSortedMap", SortedMap.class, Collections::unmodifiableSortedMap);
        // The order of Set.of and Map.of differs between JVMs, so they are rebuilt as views of linked collections.
        Plan set = new ViewPlan("Set.of", Set.class, IMMUTABLE, Collections::unmodifiableSet);
        Plan map = new ViewPlan("Map.of", Map.class, IMMUTABLE, Collections::unmodifiableMap);
        table.add(set, Set.of().getClass(), Set.of(0).getClass());
        table.add(map, Map.of().getClass(), Map.of(0, 0).getClass());
    }

    private <T> void view(String name, Class<T> type, Function<T, Object> wrap) {
        Plan plan = new ViewPlan(name, type, MUTABLE, wrap);
        // A list without random access gets a view of another class.
        Stream.of(new ArrayList<>(), new LinkedList<>(), new TreeSet<>(), new TreeMap<>())
                .filter(type::isInstance)
                .forEach(sample -> table.add(plan, wrap.apply(type.cast(sample)).getClass()));
    }

    private Plan fixed(String name, Mutability mutability, FactoryPlan.Maker factory) {
        Object sample = factory.create(Plan.row(1, 2));
        Class<?> type = sample instanceof List ? List.class : sample instanceof Set ? Set.class : Map.class;
        List<Type> slots = CollectionPlan.contentSlots(type);
        Plan plan = new FactoryPlan(name, type, mutability, slots, CollectionPlan::contents, factory);
        return table.add(plan, sample.getClass());
    }

    private void add(Class<?> type, Supplier<Object> factory) {
        add(type, null, (none, size) -> factory.get());
    }

    @SuppressWarnings("unchecked") // The comparator ordered the same elements before.
    private void sorted(Class<?> type, Function<@Nullable Comparator<Object>, Object> factory) {
        add(type, COMPARATOR, (order, size) -> factory.apply((Comparator<Object>) order));
    }

    private void add(Class<?> type, @Nullable Setting setting, CollectionPlan.Factory factory) {
        table.add(new CollectionPlan(type.getSimpleName(), type, setting, factory), type);
    }

    private Plan plan(Class<?> type) {
        return requireNonNull(table.byName.get(type.getSimpleName()));
    }

    private static int capacity(int size) {
        return size + size / 3 + 1;
    }

    /** One class serves {@code List.of} and {@code Stream.toList}, but only the second may be asked about null. */
    private static boolean allowsNull(List<?> list) {
        try {
            return List.copyOf(list) != list;
        } catch (NullPointerException holdsNull) {
            return true;
        }
    }

    private static @Nullable Object comparator(Object sorted) {
        return sorted instanceof SortedMap<?, ?> map ? map.comparator() : ((SortedSet<?>) sorted).comparator();
    }

    /** No method tells, so an emptied clone is tried. */
    @SuppressWarnings("unchecked") // The clone is emptied first.
    private static boolean isInAccessOrder(Object map) {
        if (map.getClass() != LinkedHashMap.class) {
            return false;
        }
        Map<Object, Object> probe = (Map<Object, Object>) ((LinkedHashMap<?, ?>) map).clone();
        probe.clear();
        List.of(true, false, true).forEach(key -> probe.put(key, key));
        return probe.keySet().iterator().next().equals(false);
    }

    private static Object enumType(Object container) {
        Collection<?> constants = container instanceof EnumSet<?> set
                ? set.isEmpty() ? EnumSet.complementOf(set) : set
                : ((Map<?, ?>) container).keySet();
        return constants.isEmpty()
                ? SerializedReferences.of(container).get(0)
                : ((Enum<?>) constants.iterator().next()).getDeclaringClass();
    }

    @SuppressWarnings("unchecked") // Both constructors check that it is an enum.
    private static <E extends Enum<E>> Object enumContainer(@Nullable Object type, boolean map) {
        Class<E> constants = (Class<E>) requireNonNull(type);
        return map ? new EnumMap<E, Object>(constants) : EnumSet.noneOf(constants);
    }
}
