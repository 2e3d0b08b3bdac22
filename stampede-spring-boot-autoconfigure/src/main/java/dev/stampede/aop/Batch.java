package dev.stampede.aop;

import dev.stampede.StampedeException;
import dev.stampede.value.key.Keys;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Takes the request and the result of a batch method apart by id, and puts them together again.
 *
 * @param index the position of the {@code @Each} parameter
 * @param takesSet whether that is a {@code Set}
 * @param resultKey gives a result's id; null if the method returns a {@code Map}
 */
record Batch(int index, boolean takesSet, @Nullable Function<Object, @Nullable Object> resultKey, String label) {

    /** Returns the arguments with a list of the distinct ids in place of the caller's collection. */
    @Nullable
    Object[] distinct(@Nullable Object[] args) {
        if (!(args[index] instanceof Collection<?> ids)) {
            throw new StampedeException(label + " was called with null for its @Each parameter");
        }
        return with(args, new ArrayList<>(ids instanceof Set<?> ? ids : new LinkedHashSet<>(ids)));
    }

    /** Returns the ids of {@link #distinct} arguments. */
    List<?> ids(@Nullable Object[] args) {
        return args[index] instanceof List<?> ids ? ids : List.of();
    }

    @Nullable
    Object[] with(@Nullable Object[] args, @Nullable Object replacement) {
        @Nullable Object[] changed = args.clone();
        changed[index] = replacement;
        return changed;
    }

    /** Returns the arguments for a load of some of the ids. */
    @Nullable
    Object[] only(@Nullable Object[] args, int[] positions) {
        List<?> ids = ids(args);
        Collection<@Nullable Object> some = takesSet ? new LinkedHashSet<>() : new ArrayList<>(positions.length);
        for (int position : positions) {
            some.add(ids.get(position));
        }
        return with(args, some);
    }

    /** Returns what the method gave for each of the ids that it was asked for; null where it gave nothing. */
    List<@Nullable Object> split(@Nullable Object[] args, int[] positions, @Nullable Object loaded) {
        List<?> ids = ids(args);
        List<@Nullable Object> asked = new ArrayList<>(positions.length);
        Map<@Nullable Object, @Nullable Object> byId = new HashMap<>();
        for (int position : positions) {
            Object id = Keys.of(ids.get(position));
            asked.add(id);
            byId.put(id, null);
        }
        if (loaded instanceof Map<?, ?> map) {
            map.forEach((id, value) -> put(byId, id, value));
        } else if (loaded instanceof Iterable<?> values && resultKey != null) {
            values.forEach(value -> put(byId, value == null ? null : resultKey.apply(value), value));
        }
        asked.replaceAll(byId::get);
        return asked;
    }

    /** Returns the caller's result, in the order of its ids and without the missing ones. */
    Object assemble(List<?> ids, @Nullable Object[] values) {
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

    private void put(Map<@Nullable Object, @Nullable Object> byId, @Nullable Object id, @Nullable Object value) {
        Object earlier = value == null ? null : byId.replace(Keys.of(id), value);
        if (earlier != null && !earlier.equals(value)) {
            throw new StampedeException(label + " returned two different results for one id."
                    + " To give an id several results, return a Map of lists.");
        }
    }
}
