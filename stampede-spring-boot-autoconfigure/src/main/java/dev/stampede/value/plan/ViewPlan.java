package dev.stampede.value.plan;

import java.util.List;
import java.util.function.Function;

/**
 * The plan of an unmodifiable or synchronized view, whose one part is the collection behind it. That collection decides
 * how keys are compared, and may be lazy, so it is looked for rather than read through the view.
 */
public final class ViewPlan extends FactoryPlan {

    /** Stands for a plain collection with the same contents and order. Making a real one would hash the keys. */
    public record Contents(Object collection) {}

    <T> ViewPlan(String kind, Class<T> type, Mutability mutability, Function<T, Object> wrap) {
        super(
                kind + type.getSimpleName(),
                type,
                mutability,
                List.of(type),
                0,
                view -> row(mutability == Mutability.IMMUTABLE ? new Contents(view) : backing(view, type)),
                parts -> wrap.apply(type.cast(parts[0])));
    }

    /** Returns whether a view of this node's collection can be shared, since nothing else can reach or change that. */
    public static boolean canHide(Node backing) {
        // Reading a map that is in access order changes it.
        return backing.plan instanceof CollectionPlan
                && backing.flat
                && !backing.repeated
                && !(backing.plan.heads > 0 && Boolean.TRUE.equals(backing.parts[0]));
    }

    @Override
    public String label(int index) {
        return "";
    }

    /** {@code List.of} and {@code EnumSet} show only a stand-in, but are safe to read through the view. */
    private static Object backing(Object view, Class<?> type) {
        return Internals.of(view).stream()
                .limit(1)
                .filter(type::isInstance)
                .findFirst()
                .orElse(new Contents(view));
    }
}
