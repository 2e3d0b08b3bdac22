package dev.stampede.value.codec;

import dev.stampede.value.plan.Refusal;
import dev.stampede.value.plan.Types;
import java.net.URL;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Decides by name, before a class is loaded, whether a stored value may hold it. */
final class Trust {
    /** Of the JDK's classes, only those in the table of types have a plan, so no other can be instantiated. */
    private static final Pattern BUILT_IN = Pattern.compile(String.join(
            "|",
            "java\\..*",
            "\\[+[ZBCSIJFD]",
            "dev\\.stampede\\.adapter\\.\\w+\\$\\w+Surrogate",
            "org\\.springframework\\.(data\\.(domain|geo)|http)\\.[\\w$]+",
            "org\\.springframework\\.(data\\.(util\\.Pair|web\\.PagedModel)|core\\.io\\.ByteArrayResource)",
            "org\\.springframework\\.util\\.(\\w*MultiValueMap\\w*|LinkedCaseInsensitiveMap|MimeType)(\\$\\w+)?",
            "org\\.springframework\\.security\\.core\\.(userdetails\\.User(\\$\\w+)?|authority\\.\\w+Authority)",
            "(tools|com\\.fasterxml)\\.jackson\\.databind\\.node\\.\\w+",
            "kotlin\\.(Pair|Triple|Unit|\\w+LazyImpl|collections\\.[\\w.$]+)",
            "com\\.google\\.(common\\.(collect|base)|protobuf)\\.[\\w$]+",
            "org\\.joda\\.time\\.[\\w$]+",
            "javax\\.money\\.\\w+Context|org\\.javamoney\\.moneta\\.(\\w*Money|(spi|internal)\\.JDKCurrencyAdapter)"));

    private final DeclaredClasses declared;
    private final ClassLoader loader;
    private final List<String> packages;

    Trust(DeclaredClasses declared, ClassLoader loader, List<String> packages) {
        this.declared = declared;
        this.loader = loader;
        this.packages = List.copyOf(packages);
    }

    /** Refuses the name of a class that is not trusted. */
    void require(String name) {
        if (!isTrusted(name)) {
            // Stored bytes may be anything, so a name is shown only if a class file bears it.
            throw new Refusal("holds " + (folderOf(name) != null ? name : "a class")
                    + ", which is not trusted. Add its package to stampede.redis.trusted-packages");
        }
    }

    private boolean isTrusted(String name) {
        return packages.stream().anyMatch(trusted -> name.startsWith(trusted + "."))
                || BUILT_IN.matcher(name).matches()
                || declared.byName().containsKey(name)
                || isBesideADeclaredClass(name);
    }

    /** Returns whether a class is in the same package of the same jar as one that the declared type names. */
    private boolean isBesideADeclaredClass(String name) {
        String folder = folderOf(name);
        return folder != null
                && declared.byName().values().stream()
                        .anyMatch(type -> !Types.isJdk(type) && folder.equals(folderOf(type.getName())));
    }

    private @Nullable String folderOf(String className) {
        URL file = loader.getResource(className.replace('.', '/') + ".class");
        return file == null
                ? null
                : file.toString().substring(0, file.toString().lastIndexOf('/'));
    }
}
