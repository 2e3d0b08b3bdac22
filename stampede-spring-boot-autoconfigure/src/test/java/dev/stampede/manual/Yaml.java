package dev.stampede.manual;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.function.Consumer;
import org.springframework.boot.env.YamlPropertySourceLoader;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.core.io.ClassPathResource;

/** Gives an application the settings that the manual shows. */
final class Yaml {

    private Yaml() {}

    static Consumer<AnnotationConfigApplicationContext> settings(String name) {
        return context -> {
            try {
                new YamlPropertySourceLoader()
                        .load(name, new ClassPathResource("manual/" + name + ".yml"))
                        .forEach(context.getEnvironment().getPropertySources()::addFirst);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        };
    }
}
