package dev.stampede;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaCodeUnitAccess;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.NullMarked;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ArchitectureTest {

    private static final JavaClasses LIBRARY = new ClassFileImporter()
            .importUrl(Stampede.class.getProtectionDomain().getCodeSource().getLocation());

    /** A package may use only those below it. That also rules out every cycle between packages. */
    private static final List<String> LAYERS = Stream.of(
                    ".autoconfigure",
                    ".metrics",
                    ".spring.proxy",
                    ".spring.cache",
                    ".spring.coalesce",
                    ".spring.handle",
                    ".spring.intercept",
                    ".spring.operation",
                    ".spring.context",
                    ".spring.transaction",
                    ".spring.expression",
                    ".spring.settings",
                    ".adapter",
                    ".redis",
                    ".redis.transport",
                    ".core",
                    ".core.remote",
                    ".core.execution",
                    ".core.monitoring",
                    ".core.store",
                    ".core.invalidation",
                    ".core.time",
                    ".value.key",
                    ".value.codec",
                    ".value.copy",
                    ".value.plan",
                    ".value.bytes",
                    "")
            .map(name -> "dev.stampede" + name)
            .toList();

    /** The calls that open a member, search a stack, or ask Lettuce for a connection without an address. */
    private static final Pattern PAST_A_PUBLIC_API = Pattern.compile(
            "\\.(setAccessible|trySetAccessible|makeAccessible|privateLookupIn|forDirectFieldAccess|getStackTrace)\\("
                    + "|DirectFieldAccess\\w+\\.<init>|StackWalker\\.getInstance"
                    + "|RedisClient\\.connect\\([\\w.]+RedisCodec\\)");

    private static final Pattern INTERNAL_CLASS =
            Pattern.compile("dev\\.stampede\\.(adapter|core|redis|spring|value)(\\.[a-z]+)*\\.[A-Z*]");

    @Test
    void aPackageUsesOnlyThoseBelowIt() {
        assertThat(LIBRARY.stream().map(JavaClass::getPackageName).distinct())
                .containsExactlyInAnyOrderElementsOf(LAYERS);
        for (int layer = 1; layer < LAYERS.size(); layer++) {
            noClasses()
                    .that()
                    .resideInAPackage(LAYERS.get(layer))
                    .should()
                    .dependOnClassesThat()
                    .resideInAnyPackage(LAYERS.subList(0, layer).toArray(String[]::new))
                    .check(LIBRARY);
        }
    }

    @Test
    void onlyTheWiringAndTheMetersKnowThatTheRemoteTierIsRedis() {
        noClasses()
                .that()
                .resideInAPackage("dev.stampede.spring..")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("dev.stampede.redis..")
                .check(LIBRARY);
    }

    @ParameterizedTest
    @CsvSource({"dev.stampede.value.., java..", "dev.stampede.core.., com.github.benmanes.caffeine.."})
    void theEngineKnowsNoFramework(String user, String allowed) {
        classes()
                .that()
                .resideInAPackage(user)
                .should()
                .onlyDependOnClassesThat()
                .resideInAnyPackage(allowed, "java..", "dev.stampede..", "org.jspecify..", "")
                .check(LIBRARY);
    }

    @Test
    void onlyTheTransportKnowsARedisClient() {
        noClasses()
                .that()
                .resideOutsideOfPackages("dev.stampede.redis.transport")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("io.lettuce..", "org.springframework.data.redis..")
                .check(LIBRARY);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "core",
                "core.execution",
                "core.invalidation",
                "spring.transaction",
                "value.key",
                "value.codec",
                "value.copy",
                "value.plan"
            })
    void noCycleInAPackageHasMoreThanThreeClasses(String name) {
        Map<String, Set<String>> uses = new HashMap<>();
        for (JavaClass type : LIBRARY.getPackage("dev.stampede." + name).getClasses()) {
            Set<String> used = uses.computeIfAbsent(topLevelName(type), unused -> new HashSet<>());
            type.getDirectDependenciesFromSelf().forEach(each -> used.add(topLevelName(each.getTargetClass())));
        }
        for (String type : uses.keySet()) {
            assertThat(reachedFrom(type, uses))
                    .filteredOn(other -> reachedFrom(other, uses).contains(type))
                    .hasSizeLessThanOrEqualTo(3);
        }
    }

    private static String topLevelName(JavaClass type) {
        return type.getBaseComponentType().getName().replaceFirst("\\$.*", "");
    }

    private static Set<String> reachedFrom(String start, Map<String, Set<String>> uses) {
        Set<String> reached = new HashSet<>();
        Deque<String> pending = new ArrayDeque<>(List.of(start));
        while (!pending.isEmpty()) {
            uses.getOrDefault(pending.pop(), Set.of()).stream()
                    .filter(reached::add)
                    .forEach(pending::add);
        }
        return reached;
    }

    /** Each entry is one use, so a second one in the same method fails too. */
    @Test
    void onlyTheseMethodsReachPastAPublicApi() {
        Stream<String> uses = LIBRARY.stream()
                .flatMap(type -> type.getCodeUnitAccessesFromSelf().stream())
                .filter(ArchitectureTest::reachesPastAPublicApi)
                .map(use -> use.getOriginOwner().getName().replaceFirst(".*\\.", "") + "."
                        + use.getOrigin().getName());

        assertThat(uses)
                .containsExactlyInAnyOrder(
                        // These read and build the application's own keys and values.
                        "Allocators.blank",
                        "Constants.addFrom",
                        "Fields.of",
                        "LambdaPlan.create",
                        "OwnFields.canonicalConstructor",
                        "ValueClasses$1.computeValue",
                        // Spring offers its choice of a transaction manager only to subclasses of its advice.
                        "OwnTransaction$Declarations.manager",
                        // A listener gets an R2DBC transaction's connection only inside an object of a private class.
                        "ReactiveTransactions.holders",
                        // A factory's initializer has no getter, and a proxy of its vendor adapter would break casts.
                        "PersistenceContexts.watch",
                        // A SimpleKey has no getter for its parts.
                        "SpringKey.partsField",
                        // A lazy connection takes a real one if it is asked for its target.
                        "JdbcResource.holdsConnection",
                        // A detached proxy has no getter for the time that it stands for.
                        "LazyProxies.toSurrogate",
                        // Hibernate asks a session the same question before a collection's query and its change.
                        "CallersSession.isAskedForQuery",
                        // A LettuceConnectionFactory has no getter that tells a static list from the default address.
                        "EndpointFinder.hasOneServer",
                        // This only shows in a warning where the I/O thread is stuck.
                        "IoThread.stackTrace");
    }

    private static boolean reachesPastAPublicApi(JavaCodeUnitAccess<?> use) {
        String target = use.getTarget().getFullName();
        boolean readsAToString = target.endsWith(".toString()")
                && use.getOrigin().getMethodCallsFromSelf().stream()
                        .anyMatch(call -> call.getName().equals("startsWith"));
        return readsAToString || PAST_A_PUBLIC_API.matcher(target).find();
    }

    @Test
    void behaviourTestsUseThePublicApiTheMetersAndTheEndpoint() throws IOException {
        List<String> usingInternals = new ArrayList<>();
        for (String language : List.of("java", "kotlin")) {
            Path root = Path.of("src/test", language, "dev/stampede/behaviour");
            try (Stream<Path> files = Files.walk(root)) {
                for (Path file : files.filter(Files::isRegularFile).toList()) {
                    // The histories put a recorder around the remote tier, and check the engine's invariants.
                    if (!file.startsWith(root.resolve("history"))
                            && INTERNAL_CLASS.matcher(Files.readString(file)).find()) {
                        usingInternals.add(file.getFileName().toString());
                    }
                }
            }
        }

        assertThat(usingInternals)
                .containsExactlyInAnyOrder(
                        // These make the remote tier misbehave as no Redis can be made to.
                        "DeadlinesTest.java",
                        "EarlyReturnTest.java",
                        // This starts the sweep, whose timer does not follow the application's clock.
                        "LifetimeTest.java",
                        // This looks at workers between tasks, while they have no caller's context.
                        "CarriedContextTest.java");
    }

    @Test
    void everyPackageIsNullMarked() {
        assertThat(LIBRARY.stream().map(JavaClass::getPackage).distinct())
                .allMatch(each -> each.isAnnotatedWith(NullMarked.class));
    }

    @Test
    void theApiHoldsOnlyWhatUsersNeed() {
        Stream<String> types = LIBRARY.getPackage("dev.stampede").getClasses().stream()
                .filter(type -> type.isTopLevelClass()
                        && !type.isArray()
                        && !type.getSimpleName().equals("package-info"))
                .map(JavaClass::getSimpleName);

        assertThat(types)
                .containsExactlyInAnyOrder(
                        "Coalesced",
                        "CoalescedEvict",
                        "Each",
                        "Stampede",
                        "Evictions",
                        "CacheHandle",
                        "KeyScope",
                        "TimeSource",
                        "ValueAdapter",
                        "StampedeException",
                        "StampedeTimeoutException");
    }
}
