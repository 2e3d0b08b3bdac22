package dev.stampede.benchmarks;

import java.io.File;
import java.io.IOException;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import javax.tools.ToolProvider;
import org.springframework.util.FileSystemUtils;

/** Compiles 50 beans of ten methods with and without annotations, and starts each application in new JVMs. */
final class Startup {

    private static final int BEANS = 50;
    private static final int METHODS = 10;
    private static final List<String> KEYS =
            List.of("", "#id", "'p:' + #id + ':' + #lang", "{#id, #lang}", "#lang.length() + #id");

    private Startup() {}

    static List<Figure> measure(Library library) throws IOException, InterruptedException {
        Path directory = Files.createTempDirectory("startup");
        try {
            compile(directory, library);
            double[] plain = new double[Jvm.scaled(7)];
            double[] added = new double[plain.length];
            for (int i = 0; i < plain.length; i++) {
                plain[i] = start(directory, library, "Plain");
                added[i] = start(directory, library, "Annotated") - plain[i];
            }
            return List.of(Metric.PLAIN_START.of(plain), Metric.ADDED_START.of(added));
        } finally {
            FileSystemUtils.deleteRecursively(directory);
        }
    }

    /** Takes the kind of beans, the library, and the file in which to leave the milliseconds if the checks pass. */
    public static void main(String[] arguments) throws ReflectiveOperationException, IOException {
        long start = System.nanoTime();
        List<Class<?>> beans = new ArrayList<>();
        for (int i = 0; i < BEANS; i++) {
            beans.add(Class.forName(Startup.class.getPackageName() + "." + arguments[0] + i));
        }
        App app = App.start(Library.valueOf(arguments[1]), beans, Map.of());
        double millis = (System.nanoTime() - start) / 1e6;
        try {
            for (Class<?> bean : beans) {
                for (Method method : bean.getDeclaredMethods()) {
                    Case.expect("The result", Product.of(7), method.invoke(app.bean(bean), 7, "en"));
                    Case.expect("The result", Product.of(7), method.invoke(app.bean(bean), 7, "en"));
                }
            }
            Case.expect("Loads", (arguments[0].equals("Plain") ? 2L : 1L) * BEANS * METHODS, Database.loads());
            Files.writeString(Path.of(arguments[2]), Double.toString(millis));
        } finally {
            app.context().close();
        }
    }

    private static double start(Path directory, Library library, String kind) throws IOException, InterruptedException {
        Path result = directory.resolve("millis");
        Files.deleteIfExists(result);
        Jvm.run(
                List.of(),
                Jvm.CLASS_PATH + File.pathSeparator + directory,
                Startup.class,
                List.of(kind, library.name(), result.toString()));
        return Double.parseDouble(Files.readString(result));
    }

    private static String annotation(Library library, String name, String key) {
        return library == Library.STAMPEDE
                ? "@dev.stampede.Coalesced(key = \"%s\", ttl = \"5m\", jitter = \"10%%\")\n".formatted(key)
                : "@org.springframework.cache.annotation.Cacheable(cacheNames = \"%s\", key = \"%s\", sync = true)\n"
                        .formatted(name, key);
    }

    private static void compile(Path directory, Library library) throws IOException {
        StringBuilder source = new StringBuilder("package " + Startup.class.getPackageName() + ";\n");
        for (String kind : List.of("Plain", "Annotated")) {
            for (int bean = 0; bean < BEANS; bean++) {
                source.append("class %s%d {\n".formatted(kind, bean));
                for (int method = 0; method < METHODS; method++) {
                    if (kind.equals("Annotated")) {
                        source.append(annotation(library, bean + "-" + method, KEYS.get(method % KEYS.size())));
                    }
                    source.append(
                            "public Product find%d(long id, String lang) { return Database.load(Product.of(id)); }\n"
                                    .formatted(method));
                }
                source.append("}\n");
            }
        }
        String file = Files.writeString(directory.resolve("Beans.java"), source).toString();
        String[] options = {"-parameters", "-proc:none", "-cp", Jvm.CLASS_PATH, "-d", directory.toString(), file};
        Case.expect(
                "The compiler's status", 0, ToolProvider.getSystemJavaCompiler().run(null, null, null, options));
    }
}
