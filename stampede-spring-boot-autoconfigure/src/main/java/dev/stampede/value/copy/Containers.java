package dev.stampede.value.copy;

import static java.util.Objects.requireNonNull;

import dev.stampede.value.copy.Container.Setting;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Hashtable;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Properties;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.Stack;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.Vector;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ConcurrentNavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The JDK's classes that are a {@link Container}. Their names and settings belong to the stored format. */
final class Containers {
    private static final Pattern VIEWS = Pattern.compile("java\\.util\\.(concurrent\\.)?("
            + "(AbstractList|AbstractMap|ArrayList|ConcurrentHashMap|ConcurrentSkipListMap|CopyOnWriteArrayList|EnumMap"
            + "|HashMap|ImmutableCollections|LinkedHashMap|LinkedHashSet|TreeMap|ReverseOrderListView)\\$.*"
            + "|ReverseOrderListView|Collections\\$(CopiesList|UnmodifiableMap\\$.*))");

    static final Setting COMPARATOR = new Setting(Comparator.class, Containers::comparator);
    static final Setting ACCESS_ORDER = new Setting(boolean.class, Containers::isInAccessOrder);
    private static final Setting TABLE_SIZE = new Setting(int.class, HashOrder::tableSize);
    private static final Setting ENUM_TYPE = new Setting(Class.class, Containers::enumType);

    private static final Shape ARRAY_LIST = new Container.OfArrayList();
    private static final Shape TREE_SET = of(TreeSet.class, COMPARATOR, (order, size) -> new TreeSet<>(order(order)));
    private static final Shape TREE_MAP = of(TreeMap.class, COMPARATOR, (order, size) -> new TreeMap<>(order(order)));
    private static final Shape LINKED_SET =
            of(LinkedHashSet.class, null, (none, size) -> new LinkedHashSet<>(capacity(size)));
    private static final Shape LINKED_MAP = of(
            LinkedHashMap.class,
            ACCESS_ORDER,
            (access, size) -> new LinkedHashMap<>(capacity(size), 0.75f, (Boolean) requireNonNull(access)));
    private static final Shape SKIP_LIST_MAP =
            of(ConcurrentSkipListMap.class, COMPARATOR, (order, size) -> new ConcurrentSkipListMap<>(order(order)));

    private Containers() {}

    @SuppressWarnings("JdkObsolete") // applications return them
    static void enter(Kinds.Table table) {
        List.of(
                        ARRAY_LIST,
                        TREE_SET,
                        TREE_MAP,
                        LINKED_SET,
                        LINKED_MAP,
                        of(LinkedList.class, LinkedList::new),
                        of(ArrayDeque.class, ArrayDeque::new),
                        of(Vector.class, Vector::new),
                        of(Stack.class, Stack::new),
                        of(Hashtable.class, Hashtable::new),
                        of(ConcurrentHashMap.class, ConcurrentHashMap::new),
                        of(ConcurrentHashMap.KeySetView.class, ConcurrentHashMap::newKeySet),
                        of(ConcurrentLinkedQueue.class, ConcurrentLinkedQueue::new),
                        of(ConcurrentLinkedDeque.class, ConcurrentLinkedDeque::new),
                        of(CopyOnWriteArrayList.class, CopyOnWriteArrayList::new),
                        of(CopyOnWriteArraySet.class, CopyOnWriteArraySet::new),
                        of(PriorityQueue.class, COMPARATOR, (order, size) -> new PriorityQueue<>(order(order))),
                        of(
                                ConcurrentSkipListSet.class,
                                COMPARATOR,
                                (order, size) -> new ConcurrentSkipListSet<>(order(order))),
                        SKIP_LIST_MAP,
                        of(EnumMap.class, ENUM_TYPE, (type, size) -> enumContainer(type, true)),
                        new Container(null, IdentityHashMap.class, null, (none, size) -> new IdentityHashMap<>(size)))
                .forEach(shape -> table.add(shape, shape.type()));
        table.add(
                of(EnumSet.class, ENUM_TYPE, (type, size) -> enumContainer(type, false)),
                EnumSet.noneOf(Level.class).getClass(),
                EnumSet.noneOf(Character.UnicodeScript.class).getClass());

        Shape hashSet =
                table.add(of(HashSet.class, TABLE_SIZE, (n, size) -> new HashSet<>(HashOrder.checked(n, size))));
        Shape hashMap =
                table.add(of(HashMap.class, TABLE_SIZE, (n, size) -> new HashMap<>(HashOrder.checked(n, size))));
        table.choose(HashSet.class, value -> HashOrder.tableSize(value) > 0 ? hashSet : LINKED_SET);
        table.choose(HashMap.class, value -> HashOrder.tableSize(value) > 0 ? hashMap : LINKED_MAP);

        Shape properties = table.add(of(Properties.class, Properties::new));
        table.choose(Properties.class, value -> {
            if (!((Properties) value).keySet().containsAll(((Properties) value).stringPropertyNames())) {
                throw new Refusal("is a Properties with defaults, which are hidden");
            }
            return properties;
        });
    }

    /** Whether this class of the JDK is a view of another collection, such as a {@code subList}. */
    static boolean isView(Class<?> type) {
        return (Collection.class.isAssignableFrom(type) || Map.class.isAssignableFrom(type))
                && VIEWS.matcher(type.getName()).matches();
    }

    /** The plain collection or map that keeps the contents and order of this one. */
    static Shape plain(Object container) {
        if (container instanceof ConcurrentNavigableMap) {
            return SKIP_LIST_MAP;
        } else if (container instanceof Map) {
            return container instanceof SortedMap ? TREE_MAP : LINKED_MAP;
        } else if (container instanceof Set) {
            return container instanceof SortedSet ? TREE_SET : LINKED_SET;
        }
        return ARRAY_LIST;
    }

    private static Shape of(Class<?> type, Supplier<Object> factory) {
        return of(type, null, (none, size) -> factory.get());
    }

    private static Shape of(Class<?> type, @Nullable Setting setting, Container.Factory factory) {
        return new Container(type.getSimpleName(), type, setting, factory);
    }

    private static int capacity(int size) {
        return size + size / 3 + 1;
    }

    @SuppressWarnings("unchecked") // it ordered the same elements before
    private static @Nullable Comparator<Object> order(@Nullable Object comparator) {
        return (Comparator<Object>) comparator;
    }

    private static @Nullable Object comparator(Object sorted) {
        if (sorted instanceof SortedMap<?, ?> map) {
            return map.comparator();
        }
        return sorted instanceof SortedSet<?> set ? set.comparator() : ((PriorityQueue<?>) sorted).comparator();
    }

    /** No method tells, so a clone is tried. */
    @SuppressWarnings("unchecked") // the clone is emptied first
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
                ? Internals.of(container).get(0)
                : ((Enum<?>) constants.iterator().next()).getDeclaringClass();
    }

    @SuppressWarnings("unchecked") // both constructors check that it is an enum
    private static <E extends Enum<E>> Object enumContainer(@Nullable Object type, boolean map) {
        Class<E> constants = (Class<E>) requireNonNull(type);
        return map ? new EnumMap<E, Object>(constants) : EnumSet.noneOf(constants);
    }
}
