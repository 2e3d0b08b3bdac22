package dev.stampede.spring.settings;

import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The settings that one place gives: the defaults, a name's section, or the code. What it lacks comes from the next.
 *
 * @param texts the values as they were typed, by key
 * @param values the same, read
 */
public record Layer(Map<String, String> texts, Map<String, Object> values) {

    static final Layer NONE = new Layer(Map.of(), Map.of());

    /** Reads texts by their keys. It fails on the first bad one, under the name that the user knows its setting by. */
    public static Layer read(Map<String, String> texts, Function<Setting<?>, String> naming) {
        Map<String, Object> values = new HashMap<>();
        for (Setting<?> setting : Setting.ALL) {
            String text = texts.get(setting.key());
            if (text != null) {
                values.put(setting.key(), setting.reader().apply(naming.apply(setting), text));
            }
        }
        return new Layer(texts, values);
    }

    /** Returns a setting from the first of the layers that has it. */
    @SuppressWarnings("unchecked") // Its own reader made the value.
    static <T> @Nullable T first(Setting<T> setting, Layer... layers) {
        return (T) having(setting, layers).values.get(setting.key());
    }

    /** Returns the first of the layers that has a setting, or an empty one. */
    static Layer having(Setting<?> setting, Layer... layers) {
        for (Layer layer : layers) {
            if (layer.values.containsKey(setting.key())) {
                return layer;
            }
        }
        return NONE;
    }
}
