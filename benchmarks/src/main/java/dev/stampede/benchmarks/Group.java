package dev.stampede.benchmarks;

import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Consumer;

/**
 * Cases that are warmed up alike.
 *
 * @param jvm names the JVM in which a case runs for a library
 * @param warmUp runs once in each of those JVMs, given its first library
 */
record Group(List<Case> cases, BiFunction<Case, Library, String> jvm, String heap, Consumer<Library> warmUp) {

    static final List<Group> ALL = List.of(
            new Group(LocalCases.ALL, (each, library) -> each.id() + library, "1g", library -> {}),
            new Group(WideCases.ALL, (each, library) -> "", "1g", library -> WideCases.warmUp()),
            new Group(RedisCases.ALL, (each, library) -> library.name(), "2g", RedisCases::warmUp),
            new Group(ScaleCases.ALL, (each, library) -> each.id(), "256m", library -> {}));
}
