package dev.stampede.autoconfigure;

import dev.stampede.spring.settings.CacheSettings;
import dev.stampede.spring.settings.Settings;
import dev.stampede.spring.settings.SetupException;
import dev.stampede.spring.settings.SpringCacheSettings;
import java.lang.reflect.RecordComponent;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.bind.DataObjectPropertyName;
import org.springframework.boot.context.properties.bind.PropertySourcesPlaceholdersResolver;
import org.springframework.boot.context.properties.source.ConfigurationProperty;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName.Form;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.context.properties.source.IterableConfigurationPropertySource;
import org.springframework.core.Conventions;
import org.springframework.core.env.EnumerablePropertySource;
import org.springframework.core.env.Environment;
import org.springframework.core.env.SystemEnvironmentPropertySource;

/**
 * Reads the configuration strictly, once. Boot alone would ignore a misspelt key, and would lose the settings of a name
 * with dots, which every default name has, unless it stood in brackets.
 */
final class SettingsReader {

    private static final ConfigurationPropertyName ROOT = ConfigurationPropertyName.of("stampede");
    private static final Pattern BEYOND_ASCII = Pattern.compile("stampede\\.caches\\.[^\\[]*\\P{ASCII}");
    private static final List<String> PER_NAME = keysOf(CacheSettings.class);
    private static final List<String> DEFAULTS = PER_NAME.subList(0, PER_NAME.indexOf("follow-nested"));
    private static final List<String> REDIS = keysOf(StampedeProperties.Redis.class);
    private static final List<String> SECTIONS = keysOf(StampedeProperties.class);

    /** What an error suggests under a section, where that is not ttl. */
    private static final Map<String, String> EXAMPLES =
            Map.of("redis", "enabled", "spring-cache", "enabled", "caches", "products.ttl");

    /** A name as it was typed, and its values by key. */
    private record Named(String name, Map<String, String> values) {}

    private final Environment environment;
    private final Map<String, String> defaults = new HashMap<>();

    /** By relaxed name, since each source may spell a name in its own way. */
    private final Map<String, Named> caches = new LinkedHashMap<>();

    SettingsReader(Environment environment) {
        this.environment = environment;
    }

    Settings read(boolean enabled) {
        // The source that wins comes first.
        for (ConfigurationPropertySource source : ConfigurationPropertySources.get(environment)) {
            if (source instanceof IterableConfigurationPropertySource names) {
                if (source.getUnderlyingSource() instanceof EnumerablePropertySource<?> typed) {
                    Arrays.stream(typed.getPropertyNames()).forEach(SettingsReader::checkSpelling);
                }
                boolean variable = source.getUnderlyingSource() instanceof SystemEnvironmentPropertySource;
                names.stream()
                        .filter(ROOT::isAncestorOf)
                        .flatMap(name -> Optional.ofNullable(source.getConfigurationProperty(name)).stream())
                        .forEach(property -> add(property, variable));
            }
        }
        Map<String, CacheSettings> byName = new LinkedHashMap<>();
        for (Named named : caches.values()) {
            byName.put(named.name, section("stampede.caches." + named.name, named.values));
        }
        return new Settings(enabled, section("stampede.defaults", defaults), byName, springCache());
    }

    /** Spring Boot's own properties are read as Boot reads them. To it, a lifetime of zero is none. */
    private SpringCacheSettings springCache() {
        Binder binder = Binder.get(environment);
        boolean coalesce = Enabled.forCoalescing(environment);
        boolean asked = Enabled.forSpringCache(environment);
        if (!asked || binder.bind("spring.cache.type", String.class).orElse("").equalsIgnoreCase("none")) {
            return new SpringCacheSettings(false, asked, coalesce, null, List.of());
        }
        Duration ttl =
                binder.bind("spring.cache.redis.time-to-live", Duration.class).orElse(Duration.ZERO);
        return new SpringCacheSettings(
                true,
                false,
                coalesce,
                ttl.isZero() || ttl.isNegative() ? null : ttl,
                binder.bind("spring.cache.cache-names", Bindable.listOf(String.class))
                        .orElse(List.of()));
    }

    private static CacheSettings section(String section, Map<String, String> values) {
        Map<String, String> byComponent = new HashMap<>();
        values.forEach((key, text) -> byComponent.put(Conventions.attributeNameToPropertyName(key), text));
        return CacheSettings.read(
                byComponent, component -> section + "." + DataObjectPropertyName.toDashedForm(component));
    }

    /** Refuses what Boot would pass over or garble before {@link #add} could see it. */
    private static void checkSpelling(String property) {
        if (property.startsWith("spring.stampede.")) {
            throw new SetupException(property + " is not a setting.", "Move stampede out of spring, to the top level.");
        } else if (BEYOND_ASCII.matcher(property).lookingAt()) {
            throw new SetupException(
                    property + " has letters beyond ASCII, which Spring Boot drops.",
                    "Put the name in brackets: stampede.caches[name].ttl, or \"[name]\" in YAML.");
        }
    }

    private void add(ConfigurationProperty property, boolean variable) {
        ConfigurationPropertyName name = property.getName();
        String section = name.getElement(1, Form.ORIGINAL);
        if (variable && !section.equals("defaults") && !section.equals("caches")) {
            return; // A platform may set a STAMPEDE_PORT or a STAMPEDE_REDIS_PORT of its own.
        }
        if (name.getLastElement(Form.UNIFORM).equals("version")
                && find(section, SECTIONS).isEmpty()) {
            return; // A build passes -Dstampede.version, which picks the dependency, on to its tests.
        }
        String value = String.valueOf(
                new PropertySourcesPlaceholdersResolver(environment).resolvePlaceholders(property.getValue()));
        String path = IntStream.range(2, name.getNumberOfElements())
                .mapToObj(i -> name.getElement(i, Form.ORIGINAL))
                .collect(Collectors.joining("."));
        String known = require("stampede", section, SECTIONS);
        if (known.equals("enabled") || known.equals("max-memory")) {
            require("stampede", path.isEmpty() ? known : known + "." + path, SECTIONS);
        } else if (path.isEmpty()) {
            requireSection("stampede." + known, value, EXAMPLES.getOrDefault(known, "ttl"));
        } else if (known.equals("redis")) {
            checkRedis(path, value);
        } else if (known.equals("spring-cache")) {
            require("stampede.spring-cache", path, keysOf(StampedeProperties.SpringCache.class));
        } else if (known.equals("defaults")) {
            defaults.putIfAbsent(require("stampede.defaults", path, DEFAULTS), value);
        } else {
            addNamed(path, value, variable);
        }
    }

    private static void checkRedis(String path, String value) {
        String key = require("stampede.redis", path.replaceFirst("(?i)(?<=packages)\\.\\d+$", ""), REDIS);
        if (key.equals("trusted-packages") && value.contains("*")) {
            throw SetupException.invalid(
                    "stampede.redis." + key,
                    value,
                    "which has a wildcard",
                    "Write package names, such as com.acme. Subpackages are included.");
        }
    }

    private void addNamed(String path, String value, boolean variable) {
        int dot = endOfName(path, variable);
        boolean section = dot < 0
                || (isEmpty(value) && find(path.substring(dot + 1), PER_NAME).isEmpty());
        String name = section ? path : path.substring(0, dot);
        // A variable loses the case and the dashes of a name, so a file's spelling is kept.
        Named named = caches.merge(
                Settings.relaxed(name),
                new Named(name, new HashMap<>()),
                (first, next) -> variable ? first : new Named(name, first.values));
        if (section) {
            requireSection(
                    "stampede.caches." + name, value, find(name, PER_NAME).isEmpty() ? "ttl" : "");
        } else {
            named.values.putIfAbsent(require("stampede.caches." + name, path.substring(dot + 1), PER_NAME), value);
        }
    }

    /** Returns the dot before the key, or -1. From a variable such as ..._EMPTY_TTL, the key has dots of its own. */
    private static int endOfName(String path, boolean variable) {
        for (int dot = path.indexOf('.'); variable && dot >= 0; dot = path.indexOf('.', dot + 1)) {
            if (find(path.substring(dot + 1), PER_NAME).isPresent()) {
                return dot;
            }
        }
        return path.lastIndexOf('.');
    }

    private static void requireSection(String property, String value, String example) {
        if (!isEmpty(value)) {
            throw SetupException.invalid(
                    property,
                    value,
                    "but it is a section",
                    example.isEmpty()
                            ? "Put a cache's name before the key, or move the key to stampede.defaults."
                            : "Put a key under it, as in " + property + "." + example + ".");
        }
    }

    /** How YAML's empty sections arrive. */
    private static boolean isEmpty(String value) {
        return value.isBlank() || value.equals("{}");
    }

    /** Returns the known key that was meant, or fails with them all. */
    private static String require(String section, String key, List<String> known) {
        return find(key, known)
                .orElseThrow(() -> new SetupException(
                        section + "." + key + " is not a setting.",
                        "The keys under " + section + " are " + String.join(", ", known) + "."));
    }

    private static Optional<String> find(String key, List<String> known) {
        String plain = Settings.relaxed(key).replace(".", "");
        return known.stream()
                .filter(candidate -> Settings.relaxed(candidate).equals(plain))
                .findFirst();
    }

    private static List<String> keysOf(Class<?> type) {
        return Arrays.stream(type.getRecordComponents())
                .map(RecordComponent::getName)
                .map(DataObjectPropertyName::toDashedForm)
                .toList();
    }
}
