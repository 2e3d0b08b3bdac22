package dev.stampede.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.Coalesced;
import dev.stampede.CoalescedEvict;
import dev.stampede.Each;
import dev.stampede.core.Engine;
import dev.stampede.core.NamedCache;
import dev.stampede.testing.App;
import java.io.IOException;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Holds the metadata that an IDE shows, the reference and the code to one another. */
class MetadataTest {

    private static final Path REFERENCE = Path.of("../docs/reference.md");
    private static final Path METADATA = Path.of("target/classes/META-INF/spring-configuration-metadata.json");

    /** A row of the property table. A default that is not in backticks is described rather than given. */
    private static final Pattern ROW = Pattern.compile("(?m)^\\| `(stampede\\.[a-z.-]+)` \\| (?:`([^`]+)` \\|)?");

    static class Plain {
        @Coalesced(name = "plain")
        public String value() {
            return "";
        }
    }

    @Test
    void everyPropertyHasADescription() {
        assertThat(properties())
                .isNotEmpty()
                .allSatisfy(property ->
                        assertThat(property.path("description").asString("")).matches("[A-Z].+\\."));
    }

    @Test
    void theReferenceListsTheSamePropertiesAndDefaults() throws IOException {
        Map<String, String> documented = ROW.matcher(Files.readString(REFERENCE))
                .results()
                .collect(Collectors.toMap(row -> row.group(1), row -> row.group(2) == null ? "" : row.group(2)));
        assertThat(documented).containsExactlyInAnyOrderEntriesOf(defaults());
    }

    @Test
    void settingEveryStatedDefaultChangesNothing() {
        String[] stated = defaults().entrySet().stream()
                .filter(entry -> !entry.getValue().isEmpty())
                .map(Object::toString)
                .toArray(String[]::new);
        try (App bare = App.with(Plain.class).start();
                App explicit = App.with(Plain.class).properties(stated).start()) {
            assertThat(effective(explicit)).isEqualTo(effective(bare));
        }
    }

    @Test
    void theReferenceHasARowForEveryAttribute() throws IOException {
        String reference = Files.readString(REFERENCE);
        for (Class<?> annotation : List.of(Coalesced.class, CoalescedEvict.class, Each.class)) {
            String section = reference
                    .split("## `@" + annotation.getSimpleName() + "`", -1)[1]
                    .split("\n## ", -1)[0];
            for (Method attribute : annotation.getDeclaredMethods()) {
                assertThat(section).containsPattern("(?m)^\\| [^|]*`" + attribute.getName() + "`[^|]* \\|");
            }
        }
    }

    private static List<Object> effective(App app) {
        NamedCache cache = app.bean(Engine.class).caches().stream()
                .filter(each -> each.name().equals("plain"))
                .findFirst()
                .orElseThrow();
        return List.of(
                cache.limits(),
                cache.regions().get(0).policy(),
                app.bean(StampedeProperties.class).redis());
    }

    private static Map<String, String> defaults() {
        Map<String, String> defaults = new TreeMap<>();
        properties()
                .forEach(property -> defaults.put(
                        property.get("name").asString(),
                        property.path("defaultValue").asString("")));
        return defaults;
    }

    private static List<JsonNode> properties() {
        return JsonMapper.shared().readTree(METADATA).get("properties").values().stream()
                .filter(property -> property.get("name").asString().startsWith("stampede."))
                .toList();
    }
}
