package dev.stampede.behaviour.instances;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.stampede.testing.App;
import dev.stampede.testing.Calls;
import dev.stampede.testing.LongRun;
import dev.stampede.testing.UsesRedis;
import io.lettuce.core.ClientOptions.ReauthenticateBehavior;
import io.lettuce.core.RedisCredentials;
import io.lettuce.core.RedisCredentialsProvider;
import io.lettuce.core.resource.ClientResources;
import io.lettuce.core.resource.NettyCustomizer;
import io.lettuce.core.resource.SocketAddressResolver;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.resolver.AddressResolver;
import io.netty.resolver.AddressResolverGroup;
import io.netty.resolver.InetNameResolver;
import io.netty.util.concurrent.EventExecutor;
import io.netty.util.concurrent.Promise;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.data.redis.autoconfigure.LettuceClientConfigurationBuilderCustomizer;
import org.springframework.boot.data.redis.autoconfigure.LettuceClientOptionsBuilderCustomizer;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.data.redis.connection.RedisConfiguration;
import org.springframework.data.redis.connection.lettuce.RedisCredentialsProviderFactory;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;

/** Code that the application has given to Lettuce blocks, and stays blocked until the test has seen its calls end. */
@UsesRedis
class BlockedClientTest {

    private static final Duration EVENTUALLY = Duration.ofSeconds(20);

    private final Deployment deployment = new Deployment();
    private final AtomicBoolean blocking = new AtomicBoolean();
    private final AtomicInteger blocked = new AtomicInteger();
    private final CompletableFuture<Void> released = new CompletableFuture<>();
    private ClientResources resources;

    @AfterEach
    void close() {
        released.complete(null);
        deployment.close();
        if (resources != null) {
            resources.shutdown().awaitUninterruptibly();
        }
    }

    @Test
    void aCredentialsProviderHoldsUpNoCall() {
        logInWith(RedisCredentialsProvider.from(() -> {
            block();
            return RedisCredentials.just("default", "any");
        }));

        assertCallsUseRedisDuringABlockedReconnect();
    }

    @Test
    void aDnsResolverHoldsUpNoCall() {
        use(ClientResources.builder()
                .socketAddressResolver(SocketAddressResolver.create(host -> new InetAddress[] {lookUp()})));

        assertCallsUseRedisDuringABlockedReconnect();
    }

    @Test
    void aResolverOfNettysHoldsUpNoCall() {
        use(ClientResources.builder().addressResolverGroup(new AddressResolverGroup<InetSocketAddress>() {
            @Override
            protected AddressResolver<InetSocketAddress> newResolver(EventExecutor executor) {
                return new InetNameResolver(executor) {
                    @Override
                    protected void doResolve(String host, Promise<InetAddress> promise) {
                        promise.setSuccess(lookUp());
                    }

                    @Override
                    protected void doResolveAll(String host, Promise<List<InetAddress>> promise) {
                        promise.setSuccess(List.of(lookUp()));
                    }
                }.asAddressResolver();
            }
        }));

        assertCallsUseRedisDuringABlockedReconnect();
    }

    @Test
    @ExtendWith(OutputCaptureExtension.class)
    void aCredentialsProviderThatFailsIsNamedAndAskedAgain(CapturedOutput output) {
        AtomicBoolean failing = new AtomicBoolean(true);
        logInWith(() -> failing.get()
                ? Mono.error(new IllegalStateException("the vault is sealed"))
                : Mono.just(RedisCredentials.just("default", "any")));
        Instance a = deployment.startWithoutWaiting(deployment.redis);
        App.eventually(() -> assertThat(output.toString()).containsOnlyOnce("the vault is sealed"));

        failing.set(false);

        a.awaitRedis(true);
    }

    @Test
    @LongRun
    void aCredentialsProviderThatNeverAnswersIsAskedAgain() {
        AtomicInteger questions = new AtomicInteger();
        logInWith(() ->
                questions.incrementAndGet() == 1 ? Mono.never() : Mono.just(RedisCredentials.just("default", "any")));

        Instance a = deployment.with("stampede.redis.timeout=2s").startWithoutWaiting(deployment.redis);

        assertThat(a.price("a")).isEqualTo(10);
        await().atMost(Duration.ofMinutes(1)).until(a.app()::isRedisUp);
    }

    @Test
    void aProviderThatStreamsCredentialsStillRenewsOpenConnections() {
        deployment.redis.command("ACL", "SETUSER", "renewed", "on", ">token", "allkeys", "allchannels", "+@all");
        Sinks.Many<RedisCredentials> tokens = Sinks.many().replay().latest();
        tokens.tryEmitNext(RedisCredentials.just("default", "any")).orThrow();
        logInWith(new RedisCredentialsProvider() {
            @Override
            public Mono<RedisCredentials> resolveCredentials() {
                return credentials().next();
            }

            @Override
            public boolean supportsStreaming() {
                return true;
            }

            @Override
            public Flux<RedisCredentials> credentials() {
                return tokens.asFlux();
            }
        });
        deployment.application().bean("renewal", (LettuceClientOptionsBuilderCustomizer)
                options -> options.reauthenticateBehavior(ReauthenticateBehavior.ON_NEW_CREDENTIALS));
        deployment.start();

        tokens.tryEmitNext(RedisCredentials.just("renewed", "token")).orThrow();

        deployment.redis.awaitReply("user=renewed", "CLIENT", "LIST", "TYPE", "normal");
    }

    @Test
    @ExtendWith(OutputCaptureExtension.class)
    void callsAndEvictionsEndWhileTheIoThreadIsStuck(CapturedOutput output) {
        Instance b = deployment.start();
        b.store("evicted");
        use(ClientResources.builder().nettyCustomizer(new NettyCustomizer() {
            @Override
            public void afterChannelInitialized(Channel channel) {
                channel.pipeline().addFirst(new ChannelInboundHandlerAdapter() {
                    @Override
                    public void channelRead(ChannelHandlerContext context, Object bytes) {
                        block();
                        context.fireChannelRead(bytes);
                    }
                });
            }
        }));
        Instance a = deployment.with("stampede.redis.timeout=1s").start();

        blocking.set(true);
        App.eventually(() -> assertThat(blocked).hasPositiveValue());
        var eviction = CompletableFuture.runAsync(() -> a.prices().change("evicted", 11));

        assertThat(Calls.async(() -> a.price("a"))).succeedsWithin(EVENTUALLY).isEqualTo(10);
        assertThat(eviction).succeedsWithin(EVENTUALLY);
        assertThat(Calls.async(() -> a.price("b"))).succeedsWithin(EVENTUALLY).isEqualTo(10);
        assertThat(a.app().isRedisUp()).isFalse();
        App.eventually(() -> assertThat(output.toString())
                .containsOnlyOnce("thread for Redis is stuck")
                .contains("BlockedClientTest.block"));

        released.complete(null);
        b.awaitPrice("evicted", 11);
        deployment.awaitSharing(a, b);
    }

    /** Only the subscription has to reconnect, so the connection for commands could go on working. */
    private void assertCallsUseRedisDuringABlockedReconnect() {
        Instance a = deployment.start();
        Instance b = deployment.start();
        b.store("shared");

        blocking.set(true);
        deployment.redis.command("CLIENT", "KILL", "TYPE", "pubsub");
        App.eventually(() -> assertThat(blocked).hasValueGreaterThanOrEqualTo(2));

        assertThat(Calls.async(() -> a.price("shared"))).succeedsWithin(EVENTUALLY);
        assertThat(deployment.database.loads("shared")).isOne();

        released.complete(null);
        deployment.redis.awaitReply("stampede:test, 2", "PUBSUB", "NUMSUB", "stampede:test");
    }

    private void logInWith(RedisCredentialsProvider provider) {
        var providers = new RedisCredentialsProviderFactory() {
            @Override
            public RedisCredentialsProvider createCredentialsProvider(RedisConfiguration configuration) {
                return provider;
            }
        };
        deployment.application().bean("credentials", (LettuceClientConfigurationBuilderCustomizer)
                client -> client.redisCredentialsProviderFactory(providers));
    }

    private void use(ClientResources.Builder builder) {
        resources = builder.build();
        deployment.application().bean("resources", resources);
    }

    private InetAddress lookUp() {
        block();
        return InetAddress.getLoopbackAddress();
    }

    private void block() {
        if (blocking.get()) {
            blocked.incrementAndGet();
            released.join();
        }
    }
}
