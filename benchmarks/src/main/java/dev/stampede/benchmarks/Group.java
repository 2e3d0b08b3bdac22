package dev.stampede.benchmarks;

import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * Cases that are warmed up alike, and share a table.
 *
 * @param jvm names the JVM in which a case runs for a library
 * @param jvms in how many such JVMs it runs, one after the other
 * @param warmUp runs once in each of those JVMs, given its libraries
 */
record Group(
        String title,
        List<Case> cases,
        BiFunction<Case, Library, String> jvm,
        int jvms,
        String heap,
        Consumer<List<Library>> warmUp) {

    static final List<Group> ALL = List.of(
            new Group("The shop", ShopCases.ALL, Group::perLibrary, 1, "2g", libraries -> {}),
            new Group("Local hits", LocalCases.ALL, (each, library) -> each.id() + library, 1, "1g", libraries -> {}),
            new Group("Many calls in one JVM", WideCases.ALL, Group::shared, 1, "1g", libraries -> WideCases.warmUp()),
            new Group("With Redis", RedisCases.ALL, Group::perLibrary, 1, "3g", RedisCases::warmUp),
            new Group("Herds", RedisCases.HERDS, Group::perLibrary, 3, "3g", libraries -> {}),
            new Group("Ten times the size", GrowthCases.ALL, Group::shared, 1, "3g", RedisCases::warmUp),
            new Group("Scale", ScaleCases.ALL, (each, library) -> each.id() + library, 1, "512m", libraries -> {}));

    List<Run> runs() {
        return cases.stream()
                .flatMap(each -> each.libraries().stream().flatMap(library -> runs(each, library).stream()))
                .toList();
    }

    List<Run> runs(Case measured, Library library) {
        return IntStream.range(0, jvms)
                .mapToObj(repetition -> new Run(this, measured, library, repetition))
                .toList();
    }

    private static String perLibrary(Case each, Library library) {
        return library.family().name();
    }

    private static String shared(Case each, Library library) {
        return "";
    }
}
