package dev.stampede.benchmarks;

import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Consumer;

/**
 * Cases that are warmed up alike, and share a table.
 *
 * @param jvm names the JVM in which a case runs for a library
 * @param warmUp runs once in each of those JVMs, given its libraries
 */
record Group(
        String title,
        List<Case> cases,
        BiFunction<Case, Library, String> jvm,
        String heap,
        Consumer<List<Library>> warmUp) {

    static final List<Group> ALL = List.of(
            new Group("The shop", ShopCases.ALL, Group::perLibrary, "2g", libraries -> {}),
            new Group("Local hits", LocalCases.ALL, (each, library) -> each.id() + library, "1g", libraries -> {}),
            new Group("Many calls in one JVM", WideCases.ALL, Group::shared, "1g", libraries -> WideCases.warmUp()),
            new Group("With Redis", RedisCases.ALL, Group::perLibrary, "3g", RedisCases::warmUp),
            new Group("Ten times the size", GrowthCases.ALL, Group::shared, "3g", RedisCases::warmUp),
            new Group("Scale", ScaleCases.ALL, (each, library) -> each.id(), "512m", libraries -> {}));

    List<Run> runs() {
        return cases.stream()
                .flatMap(each -> each.libraries().stream().map(library -> new Run(this, each, library)))
                .toList();
    }

    private static String perLibrary(Case each, Library library) {
        return library.family().name();
    }

    private static String shared(Case each, Library library) {
        return "";
    }
}
