package dev.stampede.redis.transport;

import static io.lettuce.core.resource.DefaultClientResources.DEFAULT_ADDRESS_RESOLVER_GROUP;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.lettuce.core.metrics.CommandLatencyRecorder;
import io.lettuce.core.resource.ClientResources;
import io.lettuce.core.resource.DefaultEventLoopGroupProvider;
import io.lettuce.core.resource.EventLoopGroupProvider;
import io.lettuce.core.resource.ThreadFactoryProvider;
import io.lettuce.core.resource.Transports;
import io.netty.channel.EventLoopGroup;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.time.Duration;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * The one thread that reads and writes Stampede's sockets, and the clock of their deadlines. Unless a class of this
 * package says otherwise, only this thread touches it.
 *
 * <p>The clock advances by a fixed step at each tick, however late the tick is. It therefore counts the time in which
 * this thread could have heard from Redis, and leaves out a pause of the JVM or a long task of our own.
 */
final class IoThread implements Executor {

    private final EventLoopGroup loop;
    private final ClientResources resources;
    private final BlockingWork blockingWork = new BlockingWork();
    private volatile @Nullable Thread thread;
    private volatile long now;

    /** Takes from the application's resources how they reach a host, but neither their threads nor their tracing. */
    IoThread(@Nullable ClientResources application) {
        ThreadFactoryProvider threads = pool -> new DefaultThreadFactory("stampede-redis", true);
        EventLoopGroupProvider provider = new DefaultEventLoopGroupProvider(1, threads);
        loop = provider.allocate(Transports.eventLoopGroupClass());
        ClientResources.Builder builder = ClientResources.builder()
                .threadFactoryProvider(threads)
                .eventLoopGroupProvider(provider)
                .eventExecutorGroup(loop)
                .commandLatencyRecorder(CommandLatencyRecorder.disabled());
        if (application != null) {
            builder.socketAddressResolver(application.socketAddressResolver())
                    .nettyCustomizer(application.nettyCustomizer());
        }
        builder.addressResolverGroup(blockingWork.resolvingWith(
                application == null ? DEFAULT_ADDRESS_RESOLVER_GROUP : application.addressResolverGroup()));
        resources = builder.build();
        loop.execute(() -> thread = Thread.currentThread());
    }

    ClientResources resources() {
        return resources;
    }

    Executor blockingWork() {
        return blockingWork;
    }

    /** Returns the clock's time in nanoseconds, which begins at 0. Any thread may call this. */
    long now() {
        return now;
    }

    /** Any thread may call this. */
    boolean isClosed() {
        return loop.isShuttingDown();
    }

    /** Returns where the thread is now. Any thread may call this. */
    StackTraceElement[] stackTrace() {
        Thread running = thread;
        return running == null ? new StackTraceElement[0] : running.getStackTrace();
    }

    /** Any thread may call this. After {@link #close} it throws a RejectedExecutionException. */
    @Override
    public void execute(Runnable task) {
        loop.execute(task);
    }

    /** Advances the clock and runs the task after each step. Netty logs what the task throws, and the ticks go on. */
    @SuppressWarnings("NonAtomicVolatileUpdate") // Only this thread writes the time.
    void tickEvery(Duration step, Runnable task) {
        var unused = loop.schedule(
                () -> {
                    tickEvery(step, task);
                    now += step.toNanos();
                    task.run();
                },
                step.toNanos(),
                NANOSECONDS);
    }

    /** Runs the tasks that are queued, and ends the thread. Another thread calls this. */
    void close() {
        blockingWork.close();
        loop.shutdownGracefully(0, 1, SECONDS).awaitUninterruptibly(1, SECONDS);
        var unused = resources.shutdown(0, 1, SECONDS);
        Thread ending = thread;
        try {
            if (ending != null) {
                // The future completes a moment before the thread ends.
                ending.join(SECONDS.toMillis(1));
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
