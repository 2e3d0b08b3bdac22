package dev.stampede.value.plan;

import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The plan of an unmodifiable view, whose one part is the collection behind it. That collection decides how keys are
 * compared, and may be lazy, so it is looked for rather than read through the view.
 */
public final class ViewPlan extends FactoryPlan {

    /** Stands for a plain collection with the same contents and order. Making a real one would hash the keys. */
    public record Contents(Object collection) {}

    <T> ViewPlan(String name, Class<T> type, Mutability how, Function<T, Object> wrap) {
        super(name, type, how, List.of(type), view -> backing(view, type, how), p -> wrap.apply(type.cast(p[0])));
    }

    /** {@code List.of} and {@code EnumSet} show only a stand-in, but are safe to read through the view. */
    private static @Nullable Object[] backing(Object view, Class<?> type, Mutability mutability) {
        List<Object> found = mutability == Mutability.IMMUTABLE ? List.of() : SerializedReferences.of(view);
        return row(!found.isEmpty() && type.isInstance(found.get(0)) ? found.get(0) : new Contents(view));
    }
}
