package dev.stampede.redis.transport;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.netty.resolver.AbstractAddressResolver;
import io.netty.resolver.AddressResolver;
import io.netty.resolver.AddressResolverGroup;
import io.netty.util.concurrent.EventExecutor;
import io.netty.util.concurrent.Promise;
import java.net.SocketAddress;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;

/**
 * Keeps the steps of connecting that may block off the {@link IoThread}: the application's credentials provider, its
 * name resolvers and the reading of its key stores. The threads exist only while connections are being opened.
 */
final class BlockingWork implements Executor {

    private static final int THREADS = 4;

    /** With this many steps waiting, an attempt to connect fails at once. */
    private static final int QUEUE = 1000;

    private final ThreadPoolExecutor pool;

    BlockingWork() {
        // These are not Netty's threads, since BlockHound forbids those to block.
        CustomizableThreadFactory threads = new CustomizableThreadFactory("stampede-connect-");
        threads.setDaemon(true);
        pool = new ThreadPoolExecutor(THREADS, THREADS, 1, SECONDS, new LinkedBlockingQueue<>(QUEUE), threads);
        pool.allowCoreThreadTimeOut(true);
    }

    @Override
    public void execute(Runnable step) {
        pool.execute(step);
    }

    /** Returns resolvers that call the given ones on these threads. Netty would call them on the I/O thread. */
    AddressResolverGroup<SocketAddress> resolvingWith(AddressResolverGroup<?> resolvers) {
        return new AddressResolverGroup<>() {
            @Override
            @SuppressWarnings("unchecked") // The resolver gets only addresses that it supports.
            protected AddressResolver<SocketAddress> newResolver(EventExecutor loop) {
                return new Resolver(loop, (AddressResolver<SocketAddress>) resolvers.getResolver(loop));
            }
        };
    }

    void close() {
        pool.shutdownNow();
    }

    private final class Resolver extends AbstractAddressResolver<SocketAddress> {
        private final AddressResolver<SocketAddress> delegate;

        Resolver(EventExecutor loop, AddressResolver<SocketAddress> delegate) {
            super(loop, SocketAddress.class);
            this.delegate = delegate;
        }

        @Override
        protected boolean doIsResolved(SocketAddress address) {
            return !delegate.isSupported(address) || delegate.isResolved(address);
        }

        @Override
        protected void doResolve(SocketAddress address, Promise<SocketAddress> promise) {
            execute(() -> {
                var unused = delegate.resolve(address, promise);
            });
        }

        @Override
        protected void doResolveAll(SocketAddress address, Promise<List<SocketAddress>> promise) {
            execute(() -> {
                var unused = delegate.resolveAll(address, promise);
            });
        }
    }
}
