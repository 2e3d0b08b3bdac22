package dev.stampede.redis.transport;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.springframework.boot.test.util.TestPropertyValues;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.data.redis.connection.RedisStaticMasterReplicaConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/** Factories whose getters answer the default address. These contexts have no client that would connect to it. */
class EndpointFinderTest {

    private static final List<Address> DEFAULT = List.of(new Address("localhost", 6379));

    @Test
    void aStaticListThatIsNoBeanStopsStartUp() {
        assertStops(staticList());
        assertStops(staticList(), "spring.data.redis.host=master.invalid");
        assertStops(startingLate(staticList()));
    }

    @Test
    void aFactoryThatReallyHasTheDefaultAddressIsAccepted() {
        assertThat(nodesOf(new LettuceConnectionFactory())).isEqualTo(DEFAULT);
        assertThat(nodesOf(startingLate(new LettuceConnectionFactory()), "spring.data.redis.host=localhost"))
                .isEqualTo(DEFAULT);
    }

    private static LettuceConnectionFactory staticList() {
        return new LettuceConnectionFactory(new RedisStaticMasterReplicaConfiguration("master.invalid", 7000));
    }

    private static LettuceConnectionFactory startingLate(LettuceConnectionFactory factory) {
        factory.setEarlyStartup(false);
        factory.setAutoStartup(false);
        return factory;
    }

    private static void assertStops(LettuceConnectionFactory factory, String... properties) {
        assertThatThrownBy(() -> nodesOf(factory, properties))
                .hasMessageContaining("RedisStaticMasterReplicaConfiguration as a bean");
    }

    private static List<Address> nodesOf(LettuceConnectionFactory factory, String... properties) {
        try (var context = new GenericApplicationContext()) {
            TestPropertyValues.of(properties).applyTo(context);
            context.registerBean(LettuceConnectionFactory.class, () -> factory);
            context.refresh();
            return new EndpointFinder(
                            context.getBeanFactory(),
                            context.getEnvironment(),
                            (problem, fix) -> new IllegalStateException(problem + " " + fix))
                    .find()
                    .nodes();
        }
    }
}
