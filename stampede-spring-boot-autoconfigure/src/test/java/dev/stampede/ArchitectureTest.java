package dev.stampede;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.NullMarked;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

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
