package dev.stampede.autoconfigure;

import dev.stampede.aop.Options;
import dev.stampede.aop.Settings;
import dev.stampede.aop.SetupException;
import java.lang.reflect.RecordComponent;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.StreamSupport;
import org.springframework.boot.context.properties.bind.BindException;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.bind.PropertySourcesPlaceholdersResolver;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.context.properties.source.MapConfigurationPropertySource;
import org.springframework.core.env.Environment;
import org.springframework.core.env.SystemEnvironmentPropertySource;

/**
 * Reads the configuration strictly. Boot alone would ignore a misspelt key, and would lose the settings of a name with
 * dots, which every default name has, unless it stood in brackets.
 */
final class SettingsReader {

    private static final List<String> PER_NAME = keysOf(Options.class);
    private static final Set<String> ONLY_PER_NAME = Set.of("enabled", "distributed", "evict-only");
    private static final List<String> DEFAULTS =
            PER_NAME.stream().filter(key -> !ONLY_PER_NAME.contains(key)).toList();
    private static final List<String> REDIS = keysOf(StampedeProperties.Redis.class);
    private static final List<String> SECTIONS = keysOf(StampedeProperties.class);

    private final Binder binder;

    /** The same properties without the environment's variables, where a platform may put a STAMPEDE_PORT of its own. */
    private final Binder typed;

    SettingsReader(Environment environment) {
        binder = Binder.get(environment);
        typed = new Binder(
                StreamSupport.stream(
                                ConfigurationPropertySources.get(environment).spliterator(), false)
                        .filter(source -> !(source.getUnderlyingSource() instanceof SystemEnvironmentPropertySource))
                        .toList(),
                new PropertySourcesPlaceholdersResolver(environment));
    }

    Settings read(StampedeProperties properties) {
        flat(typed, "stampede").keySet().forEach(key -> require("stampede", key.split("\\.", -1)[0], SECTIONS));
        flat(binder, "stampede.defaults").keySet().forEach(key -> require("stampede.defaults", key, DEFAULTS));
        flat(typed, "stampede.redis")
                .keySet()
                .forEach(key -> require("stampede.redis", key.replaceFirst("\\.\\d+$", ""), REDIS));
        properties.defaults().check("stampede.defaults.");
        return new Settings(properties.enabled(), properties.defaults(), caches());
    }

    private Map<String, Options> caches() {
        Map<String, String> spellings = new LinkedHashMap<>();
        Map<String, Map<String, String>> values = new LinkedHashMap<>();
        Set<String> typedPaths = flat(typed, "stampede.caches").keySet();
        // The source that wins comes first, and may spell the name and the key in another way than the rest.
        flat(binder, "stampede.caches").forEach((path, value) -> {
            int split = endOfName(path, !typedPaths.contains(path));
            String name = path.substring(0, split);
            String relaxed = Settings.relaxed(name);
            spellings.merge(relaxed, name, (first, next) -> first.equals(relaxed) ? next : first);
            values.computeIfAbsent(relaxed, n -> new LinkedHashMap<>())
                    .putIfAbsent(
                            "options." + require("stampede.caches." + name, path.substring(split + 1), PER_NAME),
                            value);
        });
        Map<String, Options> caches = new LinkedHashMap<>();
        spellings.forEach((relaxed, name) -> caches.put(name, bind(name, values.getOrDefault(relaxed, Map.of()))));
        return caches;
    }

    private static Options bind(String name, Map<String, String> values) {
        String prefix = "stampede.caches." + name + ".";
        try {
            Options options = new Binder(new MapConfigurationPropertySource(values))
                    .bind("options", Options.class)
                    .orElse(Options.NONE);
            options.check(prefix);
            return options;
        } catch (BindException e) {
            String key = e.getName().toString();
            boolean number = e.getTarget().getType().toClass() == Integer.class;
            throw new SetupException(
                    prefix + key.substring(key.indexOf('.') + 1) + " is \"" + values.get(key) + "\".",
                    number ? "Use a whole number." : "Use true or false.");
        }
    }

    /** Returns the dot before the key. From a variable such as ..._EMPTY_TTL, the key has dots of its own. */
    private static int endOfName(String path, boolean fromVariable) {
        for (int dot = path.indexOf('.'); fromVariable && dot >= 0; dot = path.indexOf('.', dot + 1)) {
            String ending = plain(path.substring(dot + 1));
            if (PER_NAME.stream().anyMatch(key -> plain(key).equals(ending))) {
                return dot;
            }
        }
        if (path.lastIndexOf('.') <= 0) {
            throw new SetupException(
                    "stampede.caches." + path + " has a value where its settings belong.",
                    "Put a name and then a key under stampede.caches, as in stampede.caches.products.ttl.");
        }
        return path.lastIndexOf('.');
    }

    /** Returns the known key that was meant, or fails with them all. */
    private static String require(String section, String key, List<String> known) {
        return known.stream()
                .filter(candidate -> plain(candidate).equals(plain(key)))
                .findFirst()
                .orElseThrow(() -> new SetupException(
                        section + "." + key + " is not a setting.",
                        "The keys under " + section + " are " + String.join(", ", known) + "."));
    }

    private static Map<String, String> flat(Binder binder, String prefix) {
        return binder.bind(prefix, Bindable.mapOf(String.class, String.class)).orElse(Map.of());
    }

    private static String plain(String key) {
        return Settings.relaxed(key).replace(".", "");
    }

    private static List<String> keysOf(Class<?> type) {
        return Arrays.stream(type.getRecordComponents())
                .map(RecordComponent::getName)
                .map(name -> name.replaceAll("(?=[A-Z])", "-").toLowerCase(Locale.ROOT))
                .toList();
    }
}
