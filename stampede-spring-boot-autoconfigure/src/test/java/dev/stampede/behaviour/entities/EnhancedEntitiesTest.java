package dev.stampede.behaviour.entities;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.testing.UsesRedis;
import java.util.Arrays;
import java.util.Objects;
import java.util.stream.Stream;
import org.hibernate.bytecode.enhance.spi.DefaultEnhancementContext;
import org.hibernate.bytecode.enhance.spi.Enhancer;
import org.hibernate.bytecode.internal.BytecodeProviderInitiator;
import org.hibernate.engine.spi.PersistentAttributeInterceptable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.platform.commons.support.ReflectionSupport;
import org.springframework.core.OverridingClassLoader;

/** Runs {@link CachedEntitiesTest} again, with its entities enhanced as Hibernate's build plugins would. */
@UsesRedis
class EnhancedEntitiesTest {

    private static final class EnhancingLoader extends OverridingClassLoader {

        private final Enhancer enhancer =
                BytecodeProviderInitiator.buildDefaultBytecodeProvider().getEnhancer(new DefaultEnhancementContext());

        EnhancingLoader() {
            super(EnhancedEntitiesTest.class.getClassLoader());
        }

        @Override
        protected boolean isEligibleForOverriding(String className) {
            return className.startsWith(EnhancedEntitiesTest.class.getPackageName());
        }

        @Override
        protected byte[] transformIfNecessary(String name, byte[] bytes) {
            return Objects.requireNonNullElse(enhancer.enhance(name, bytes), bytes);
        }
    }

    private static final ClassLoader LOADER = new EnhancingLoader();

    @BeforeAll
    static void start() throws Exception {
        assertThat(LOADER.loadClass(Title.class.getName())).isAssignableTo(PersistentAttributeInterceptable.class);
        run(null, "start");
    }

    @AfterAll
    static void stop() throws Exception {
        run(null, "stop");
    }

    @TestFactory
    Stream<DynamicTest> everyScenarioHolds() {
        return Arrays.stream(CachedEntitiesTest.class.getDeclaredMethods())
                .filter(method -> method.isAnnotationPresent(Test.class))
                .map(method -> DynamicTest.dynamicTest(method.getName(), () -> {
                    Object test = ReflectionSupport.newInstance(scenarios());
                    run(test, "store");
                    run(test, method.getName());
                }));
    }

    private static void run(Object test, String method) throws Exception {
        ClassLoader before = Thread.currentThread().getContextClassLoader();
        Thread.currentThread().setContextClassLoader(LOADER);
        try {
            ReflectionSupport.invokeMethod(scenarios().getDeclaredMethod(method), test);
        } finally {
            Thread.currentThread().setContextClassLoader(before);
        }
    }

    private static Class<?> scenarios() throws ClassNotFoundException {
        return LOADER.loadClass(CachedEntitiesTest.class.getName());
    }
}
