package dev.stampede.spring.operation;

import dev.stampede.spring.expression.ValueClasses;
import dev.stampede.value.key.Keys;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.util.CollectionUtils;

/**
 * Takes the request and the result of a batch method apart by id, and puts them together again.
 *
 * @param index the position of the {@code @Each} parameter
 * @param container the class of that parameter
 * @param resultKey gives a result's id; null if the method returns a {@code Map}
 */
public record Batch(int index, Class<?> container, @Nullable Function<Object, @Nullable Object> resultKey) {

    /**
     * Returns the elements of an {@code @Each} argument, or null if it is null. An {@code Iterable} that is no
     * collection may give them only once, so a list of them replaces it in the arguments.
     */
    static @Nullable List<?> elements(@Nullable Object[] args, int index) {
        Object ids = args[index];
        if (!(ids instanceof Iterable<?> iterable)) {
            return ids == null ? null : CollectionUtils.arrayToList(ids);
        }
        List<@Nullable Object> elements = new ArrayList<>();
        iterable.forEach(elements::add);
        if (!(ids instanceof Collection)) {
            args[index] = elements;
        }
        return elements;
    }

    /** Returns the arguments with a list of the distinct ids in place of the caller's, which must not be null. */
    public @Nullable Object[] distinct(@Nullable Object[] args) {
        List<?> ids = Objects.requireNonNull(elements(args, index));
        return with(args, args[index] instanceof Set ? ids : new ArrayList<>(new LinkedHashSet<>(ids)));
    }

    /** Returns the ids of {@link #distinct} arguments. */
    public List<?> ids(@Nullable Object[] args) {
        return args[index] instanceof List<?> ids ? ids : List.of();
    }

    public @Nullable Object[] with(@Nullable Object[] args, @Nullable Object replacement) {
        @Nullable Object[] changed = args.clone();
        changed[index] = replacement;
        return changed;
    }

    /** Returns the arguments for a load of some of the ids. */
    public @Nullable Object[] only(@Nullable Object[] args, int[] positions) {
        List<?> ids = ids(args);
        if (container.isArray()) {
            Object some = Array.newInstance(container.getComponentType(), positions.length);
            for (int i = 0; i < positions.length; i++) {
                Array.set(some, i, ids.get(positions[i]));
            }
            return with(args, some);
        }
        Collection<@Nullable Object> some =
                container == Set.class ? new LinkedHashSet<>() : new ArrayList<>(positions.length);
        for (int position : positions) {
            some.add(ids.get(position));
        }
        return with(args, some);
    }

    /**
     * Returns what the method gave for each of the ids that it was asked for; null where it gave nothing.
     *
     * @throws UncacheableException if the result cannot be taken apart by id without losing some of it
     */
    public List<@Nullable Object> split(@Nullable Object[] args, int[] positions, @Nullable Object loaded) {
        List<?> ids = ids(args);
        List<@Nullable Object> asked = new ArrayList<>(positions.length);
        Map<@Nullable Object, @Nullable Object> byId = new HashMap<>();
        for (int position : positions) {
            Object id = key(() -> ids.get(position));
            asked.add(id);
            byId.put(id, null);
        }
        boolean hasOthers = false;
        if (loaded instanceof Map<?, ?> map) {
            for (Map.Entry<?, ?> entry : map.entrySet()) {
                hasOthers |= entry.getValue() != null && !put(byId, key(entry::getKey), entry.getValue());
            }
        } else if (loaded instanceof Iterable<?> values && resultKey != null) {
            for (Object value : values) {
                hasOthers |= value != null && !put(byId, key(() -> resultKey.apply(value)), value);
            }
        }
        asked.replaceAll(byId::get);
        if (hasOthers && asked.contains(null)) {
            throw new UncacheableException("it left an id out and returned one that it was not given, which may be"
                    + " another spelling of the same id. Return each result under the id that was asked for.");
        }
        return asked;
    }

    /** Returns the caller's result, in the order of its ids and without the missing ones. */
    public Object assemble(List<?> ids, @Nullable Object[] values) {
        if (resultKey != null) {
            List<Object> list = new ArrayList<>(values.length);
            for (Object value : values) {
                if (value != null) {
                    list.add(value);
                }
            }
            return list;
        }
        Map<@Nullable Object, Object> map = new LinkedHashMap<>((int) (values.length / 0.75f) + 1);
        for (int i = 0; i < values.length; i++) {
            if (values[i] != null) {
                map.put(ids.get(i), values[i]);
            }
        }
        return map;
    }

    /** Returns false if the id was not asked for. */
    private static boolean put(Map<@Nullable Object, @Nullable Object> byId, Object id, Object value) {
        Object earlier = byId.replace(id, value);
        if (earlier != null && !earlier.equals(value)) {
            throw new UncacheableException(
                    "it returned two different results for one id. To give an id several results, return a Map of lists.");
        }
        return byId.containsKey(id);
    }

    private static Object key(Supplier<@Nullable Object> id) {
        try {
            Object key = Keys.of(ValueClasses.unbox(id.get()));
            return Objects.requireNonNullElse(Keys.variant(key), key);
        } catch (RuntimeException e) {
            throw new UncacheableException("an id gives no key: " + ReadOperation.describe(e));
        }
    }
}
