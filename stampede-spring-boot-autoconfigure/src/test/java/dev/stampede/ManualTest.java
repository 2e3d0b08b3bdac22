package dev.stampede;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The manual's examples compile, its tutorials show code that is tested, and its links lead somewhere. */
class ManualTest {

    private static final Path ROOT = Path.of("..");
    private static final Pattern EXAMPLE = Pattern.compile("```java\n(.*?)```", Pattern.DOTALL);
    private static final Pattern CODE = Pattern.compile("```(?:java|yaml)\n(.*?)```", Pattern.DOTALL);
    private static final Pattern LINK = Pattern.compile("]\\((?!http)([^)#]*)(?:#([^)]*))?\\)");
    private static final Pattern HEADING = Pattern.compile("(?m)^#+ (.*)$");

    /** The pages whose code is copied from the tests in {@code dev.stampede.manual}. */
    private static final List<Path> TUTORIALS =
            List.of(ROOT.resolve("docs/getting-started.md"), ROOT.resolve("docs/recipes.md"));

    private static final String IMPORTS = Stream.of(
                    "dev.stampede",
                    "java.time",
                    "java.util",
                    "java.util.concurrent",
                    "java.util.concurrent.atomic",
                    "java.util.function",
                    "java.util.stream",
                    "org.springframework.cache.annotation",
                    "org.springframework.context.annotation",
                    "org.springframework.core",
                    "org.springframework.core.task",
                    "org.springframework.scheduling.annotation",
                    "org.springframework.stereotype",
                    "org.springframework.transaction.annotation",
                    "reactor.core.publisher")
            .map(name -> "import " + name + ".*;")
            .collect(Collectors.joining());

    /** What the examples take for granted. */
    private static final String SHOP = """
            record Product(long id, String name) {}
            interface Products { Product product(long id); }
            interface ProductRepository {
                Product load(long id);
                void save(Product product);
            }
            """;

    private static List<Path> pages() throws IOException {
        try (Stream<Path> docs = Files.list(ROOT.resolve("docs"))) {
            return Stream.concat(
                            Stream.of(ROOT.resolve("README.md"), ROOT.resolve("CONTRIBUTING.md")),
                            docs.filter(page -> page.toString().endsWith(".md")))
                    .toList();
        }
    }

    @Test
    void examplesCompile(@TempDir Path folder) throws IOException {
        List<String> sources = new ArrayList<>();
        for (Path page : pages()) {
            if (TUTORIALS.contains(page)) {
                continue;
            }
            for (var example : EXAMPLE.matcher(Files.readString(page)).results().toList()) {
                String name = page.getFileName().toString().replaceAll("\\W", "_") + sources.size();
                String source =
                        IMPORTS + "class " + name + " { ProductRepository repository;\n" + example.group(1) + "}";
                sources.add(Files.writeString(folder.resolve(name + ".java"), source)
                        .toString());
            }
        }
        assertThat(sources).hasSizeGreaterThan(3);
        sources.add(
                Files.writeString(folder.resolve("Shop.java"), IMPORTS + SHOP).toString());
        sources.addAll(List.of("-proc:none", "-d", folder.toString()));

        ByteArrayOutputStream errors = new ByteArrayOutputStream();
        int status = ToolProvider.getSystemJavaCompiler().run(null, null, errors, sources.toArray(String[]::new));

        assertThat(status).as(errors.toString(StandardCharsets.UTF_8)).isZero();
    }

    @Test
    void tutorialsShowTheCodeThatIsTested() throws IOException {
        List<String> tested = new ArrayList<>();
        for (String folder : List.of("src/test/java/dev/stampede/manual", "src/test/resources/manual")) {
            try (Stream<Path> files = Files.list(Path.of(folder))) {
                for (Path file : files.toList()) {
                    tested.add(Files.readString(file));
                }
            }
        }
        for (Path page : TUTORIALS) {
            var blocks = CODE.matcher(Files.readString(page)).results().toList();
            assertThat(blocks).isNotEmpty();
            for (var block : blocks) {
                assertThat(tested.stream().anyMatch(source -> holds(source, block.group(1))))
                        .as("a test source holds this block of %s:%n%s", page, block.group(1))
                        .isTrue();
            }
        }
    }

    /** Returns whether the source has the block's lines, at the top level or inside one or two classes. */
    private static boolean holds(String source, String block) {
        return Stream.of(0, 4, 8)
                .map(depth -> block.indent(depth).replaceAll("(?m)^ +$", ""))
                .anyMatch(source::contains);
    }

    @Test
    void linksLeadToFilesAndHeadings() throws IOException {
        for (Path page : pages()) {
            for (var link : LINK.matcher(Files.readString(page)).results().toList()) {
                Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
                assertThat(target).as("a link in %s", page).exists();
                if (link.group(2) != null) {
                    assertThat(anchors(target)).as("a link in %s", page).contains(link.group(2));
                }
            }
        }
    }

    private static List<String> anchors(Path page) throws IOException {
        return HEADING.matcher(Files.readString(page))
                .results()
                .map(heading -> heading.group(1)
                        .toLowerCase(Locale.ROOT)
                        .replaceAll("[^\\w -]", "")
                        .replace(' ', '-'))
                .toList();
    }
}
