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

/** The manual's Java examples compile, and its links lead somewhere. */
class ManualTest {

    private static final Path ROOT = Path.of("..");
    private static final Pattern EXAMPLE = Pattern.compile("```java\n(.*?)```", Pattern.DOTALL);
    private static final Pattern LINK = Pattern.compile("]\\((?!http)([^)#]*)(?:#([^)]*))?\\)");
    private static final Pattern HEADING = Pattern.compile("(?m)^#+ (.*)$");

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
                            Stream.of(ROOT.resolve("README.md")),
                            docs.filter(page -> page.toString().endsWith(".md")))
                    .toList();
        }
    }

    @Test
    void examplesCompile(@TempDir Path folder) throws IOException {
        List<String> sources = new ArrayList<>();
        for (Path page : pages()) {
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
