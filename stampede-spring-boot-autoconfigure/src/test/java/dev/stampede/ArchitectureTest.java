package dev.stampede;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.util.Arrays;
import java.util.stream.Stream;
import org.jspecify.annotations.NullMarked;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ArchitectureTest {

    private static final JavaClasses LIBRARY = new ClassFileImporter()
            .importUrl(Stampede.class.getProtectionDomain().getCodeSource().getLocation());

    @ParameterizedTest
    @CsvSource({
        "dev.stampede, value core redis aop metrics autoconfigure",
        "dev.stampede.value.., core redis aop metrics autoconfigure",
        "dev.stampede.core.., redis aop metrics autoconfigure",
        "dev.stampede.redis.., aop metrics autoconfigure",
        "dev.stampede.aop.., redis metrics autoconfigure",
        "dev.stampede.metrics.., value aop autoconfigure"
    })
    void packagesDependOneWay(String user, String forbidden) {
        noClasses()
                .that()
                .resideInAPackage(user)
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(Arrays.stream(forbidden.split(" "))
                        .map(name -> "dev.stampede." + name + "..")
                        .toArray(String[]::new))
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
