package dev.stampede.behaviour.instances;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.stampede.testing.App;
import dev.stampede.testing.RedisCluster;
import dev.stampede.testing.RedisEndpoint;
import dev.stampede.testing.RedisSentinel;
import dev.stampede.testing.RedisServer;
import dev.stampede.testing.TlsRedis;
import dev.stampede.testing.UsesRedis;
import io.lettuce.core.ReadFrom;
import io.lettuce.core.RedisCredentials;
import io.lettuce.core.RedisCredentialsProvider;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.redisson.config.Config;
import org.redisson.spring.data.connection.RedissonConnectionFactory;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.boot.autoconfigure.ssl.SslAutoConfiguration;
import org.springframework.boot.data.redis.autoconfigure.DataRedisConnectionDetails;
import org.springframework.boot.data.redis.autoconfigure.LettuceClientConfigurationBuilderCustomizer;
import org.springframework.data.redis.connection.RedisConfiguration;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.RedisStaticMasterReplicaConfiguration;
import org.springframework.data.redis.connection.jedis.JedisConnectionFactory;
import org.springframework.data.redis.connection.lettuce.LettuceClientConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.data.redis.connection.lettuce.RedisCredentialsProviderFactory;

/** Stampede finds Redis and logs in however the application has set up its own client. */
@UsesRedis
class ConnectionTest {

    @AutoClose
    private final Deployment deployment = new Deployment();

    private final RedisServer redis = deployment.redis;

    @ParameterizedTest
    @ValueSource(strings = {"lettuce", "jedis"})
    void usesTheUserThePasswordAndTheDatabase(String client) {
        addUser("secret");
        deployment.with(
                "spring.data.redis.client-type=" + client,
                "spring.data.redis.username=shop",
                "spring.data.redis.password=secret",
                "spring.data.redis.database=3");

        assertSharesAsTheUser();

        assertThat(redis.command("INFO", "keyspace").toString()).contains("db3").doesNotContain("db0");
    }

    @Test
    void aJedisApplicationKeepsItsClientOnSentinelAndOnCluster() {
        deployment.with("spring.data.redis.client-type=jedis");
        RedisSentinel sentinel = deployment.own(RedisSentinel.start());
        Instance a = deployment.start(sentinel);
        deployment.awaitSharing(a, deployment.start(sentinel));
        assertThat(a.app().bean(RedisConnectionFactory.class)).isInstanceOf(JedisConnectionFactory.class);

        try (Deployment other = new Deployment().with("spring.data.redis.client-type=jedis")) {
            RedisCluster cluster = other.own(RedisCluster.start());
            other.awaitSharing(other.start(cluster), other.start(cluster));
        }
    }

    @Test
    void aRedissonApplicationIsFoundThroughBootsProperties() {
        addUser("secret");
        declare(this::redisson);
        deployment.with("spring.data.redis.username=shop", "spring.data.redis.password=secret");

        assertSharesAsTheUser();
    }

    @ParameterizedTest
    @ValueSource(strings = {"lettuce", "jedis", "redisson"})
    void aServiceConnectionWinsOverTheProperties(String client) {
        RedisServer service = deployment.own(RedisServer.start());
        deployment.application().bean("details", new DataRedisConnectionDetails() {
            @Override
            public Standalone getStandalone() {
                return Standalone.of(RedisEndpoint.HOST, service.port());
            }
        });
        useClient(client);

        deployment.awaitSharing(deployment.start(), deployment.start());

        assertThat((Long) service.command("DBSIZE")).isPositive();
        assertThat((Long) redis.command("DBSIZE")).isZero();
    }

    @ParameterizedTest
    @ValueSource(strings = {"lettuce", "jedis", "redisson"})
    void mutualTlsComesFromTheSslBundle(String client, @TempDir Path directory) {
        assumeTrue(TlsRedis.isSupported(), "This Redis has no TLS");
        TlsRedis secure = deployment.own(new TlsRedis(directory));
        deployment.application().autoConfigure(SslAutoConfiguration.class);
        useClient(client);

        deployment.assertCooperation(deployment.start(secure), deployment.start(secure), "a");
    }

    @Test
    void aFactoryThatIsDeclaredByItsInterface() {
        RedisServer own = deployment.own(RedisServer.start());
        declare(() -> new LettuceConnectionFactory(own.configuration()));

        deployment.awaitSharing(deployment.start(), deployment.start());

        assertThat((Long) own.command("DBSIZE")).isPositive();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aProxiedFactory(boolean subclass) {
        deployment
                .application()
                .customize(context -> context.getBeanFactory().addBeanPostProcessor(new BeanPostProcessor() {
                    @Override
                    public Object postProcessAfterInitialization(Object bean, String name) {
                        if (!(bean instanceof RedisConnectionFactory)) {
                            return bean;
                        }
                        ProxyFactory proxy = new ProxyFactory(bean);
                        proxy.setProxyTargetClass(subclass);
                        return proxy.getProxy();
                    }
                }));

        deployment.awaitSharing(deployment.start(), deployment.start());
    }

    @Test
    void aFactoryThatWasMadeFromAUrlWithAUser() {
        addUser("secret");
        String url = "redis://shop:secret@" + RedisEndpoint.HOST + ":" + redis.port();
        declare(() -> new LettuceConnectionFactory(LettuceConnectionFactory.createRedisConfiguration(url)));
        deployment.with("spring.data.redis.url=" + url);

        assertSharesAsTheUser();
    }

    @Test
    void findsTheMasterInAStaticListAndNeverReadsFromAReplica() {
        RedisServer replica = deployment.own(RedisServer.start("--replicaof", RedisEndpoint.HOST, "" + redis.port()));
        var group = new RedisStaticMasterReplicaConfiguration(RedisEndpoint.HOST, replica.port());
        group.addNode(RedisEndpoint.HOST, redis.port());
        deployment.application().bean("group", group);
        declare(() -> readingFromReplicas(group));

        deployment.assertCooperation(deployment.start(), deployment.start(), "a");

        assertThat(replica.command("INFO", "commandstats").toString()).doesNotContain("mget", "cmdstat_evalsha");
    }

    @Test
    void aStaticListInBootsProperties() {
        deployment.with("spring.data.redis.masterreplica.nodes=" + RedisEndpoint.HOST + ":" + redis.port());

        deployment.awaitSharing(deployment.start(), deployment.start());
    }

    @Test
    void aFactoryThatHidesItsAddressStopsStartUp() {
        assertStops(this::redisson, "RedissonConnectionFactory", "spring.data.redis.host");
        assertStops(
                () -> readingFromReplicas(new RedisStaticMasterReplicaConfiguration(RedisEndpoint.HOST, redis.port())),
                "RedisStaticMasterReplicaConfiguration as a bean");
    }

    @Test
    void aPasswordThatChangesWhileRunningIsTakenFromTheCredentialsProvider() {
        AtomicReference<String> password = new AtomicReference<>("first");
        addUser("first");
        var credentials = new RedisCredentialsProviderFactory() {
            @Override
            public RedisCredentialsProvider createCredentialsProvider(RedisConfiguration configuration) {
                return RedisCredentialsProvider.from(() -> RedisCredentials.just("shop", password.get()));
            }
        };
        deployment.application().bean("credentials", (LettuceClientConfigurationBuilderCustomizer)
                client -> client.redisCredentialsProviderFactory(credentials));
        Instance a = deployment.start();
        Instance b = deployment.start();

        redis.command("ACL", "SETUSER", "shop", "resetpass", ">second");
        deployment.assertCooperation(a, b, "on the old connections");
        redis.command("CLIENT", "KILL", "USER", "shop");
        a.awaitRedis(false);
        b.awaitRedis(false);
        assertThat(a.price("while locked out")).isEqualTo(10);
        password.set("second");

        deployment.awaitSharing(a, b);
    }

    private void useClient(String client) {
        if (client.equals("redisson")) {
            declare(this::redisson);
        } else {
            deployment.with("spring.data.redis.client-type=" + client);
        }
    }

    private RedisConnectionFactory redisson() {
        Config config = new Config().setLazyInitialization(true).setNettyThreads(1);
        config.useSingleServer().setAddress("redis://" + RedisEndpoint.HOST + ":" + redis.port());
        return new RedissonConnectionFactory(config);
    }

    private static RedisConnectionFactory readingFromReplicas(RedisConfiguration group) {
        return new LettuceConnectionFactory(
                group,
                LettuceClientConfiguration.builder()
                        .readFrom(ReadFrom.REPLICA_PREFERRED)
                        .build());
    }

    private void declare(Supplier<RedisConnectionFactory> factory) {
        deployment.application().customize(context -> context.registerBean(RedisConnectionFactory.class, factory));
    }

    private void addUser(String password) {
        redis.command("ACL", "SETUSER", "shop", "on", ">" + password, "allkeys", "allchannels", "+@all");
    }

    private void assertSharesAsTheUser() {
        deployment.assertCooperation(deployment.start(), deployment.start(), "a");
        assertThat(redis.command("CLIENT", "LIST", "TYPE", "pubsub").toString()).contains("user=shop");
    }

    /** Were the check to fail, the checkpoint setting would still keep Stampede from trying the default address. */
    private static void assertStops(Supplier<RedisConnectionFactory> factory, String... words) {
        App.Builder application = App.with()
                .properties("stampede.redis.enabled=true")
                .customize(context -> context.registerBean(RedisConnectionFactory.class, factory));
        assertThatThrownBy(() -> Checkpoint.start(application, () -> {
                    throw new AssertionError("Start-up went on");
                }))
                .hasStackTraceContaining("SetupException")
                .rootCause()
                .hasMessageContainingAll(words);
    }
}
