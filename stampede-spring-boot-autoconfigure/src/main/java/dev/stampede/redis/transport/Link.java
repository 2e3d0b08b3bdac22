package dev.stampede.redis.transport;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.protocol.AsyncCommand;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One connection, from its opening to its end. A link asks its server one question again and again, because only an
 * answer shows that a connection still works. It is lost if it cannot be opened, is closed, or stays silent.
 */
abstract class Link {

    /** A command, and who gets its reply. A failure is a reply too. */
    record Outgoing(Command command, Consumer<Reply> receiver) {}

    /** The time between two checks of a connection that works, and between two attempts to open one. */
    static final long BEAT = SECONDS.toNanos(1);

    /** The time between two checks of a connection that is in doubt. */
    static final long SHORT_BEAT = MILLISECONDS.toNanos(100);

    private final IoThread io;

    /** The silence after which the connection is given up, and with it the background work that waits on it. */
    private final long patience;

    private @Nullable StatefulRedisConnection<byte[], byte[]> connection;
    private boolean asking;
    private long askedAt;
    private boolean ended;

    Link(Session session, CompletableFuture<? extends StatefulRedisConnection<byte[], byte[]>> opening) {
        this.io = session.io();
        this.patience = Math.max(SECONDS.toNanos(3), 2 * session.timeout().toNanos());
        var unused = opening.whenCompleteAsync(this::begin, io);
    }

    /** Runs before the first question. */
    void opened(StatefulRedisConnection<byte[], byte[]> opened) {}

    abstract CompletableFuture<Reply> ask();

    /** Returns the time from one question to the next. */
    abstract long period();

    /** Takes the server's answer, which may be a refusal. */
    abstract void answered(Reply reply);

    /** Runs once at most, and not after {@link #close}. */
    abstract void lost(Throwable cause);

    /** Returns from when the silence counts, given when the open question was asked. */
    long silentSince(long questionAt) {
        return questionAt;
    }

    final void tick() {
        if (ended || connection == null) {
            return;
        }
        if (!connection.isOpen()) {
            lose(new IOException("the connection was closed"));
        } else if (asking && io.now() - silentSince(askedAt) >= patience) {
            lose(new TimeoutException("no reply in time"));
        } else if (!asking && io.now() - askedAt >= period()) {
            question();
        }
    }

    final CompletableFuture<Reply> send(Command command) {
        CompletableFuture<Reply> future = new CompletableFuture<>();
        send(List.of(new Outgoing(command, future::complete)));
        return future;
    }

    /** Writes the commands in one go. No receiver is called before this has returned. */
    final void send(List<Outgoing> commands) {
        StatefulRedisConnection<byte[], byte[]> open = Objects.requireNonNull(connection);
        try {
            List<AsyncCommand<byte[], byte[], List<Object>>> encoded = new ArrayList<>(commands.size());
            commands.forEach(each -> encoded.add(each.command().toLettuce()));
            open.dispatch(encoded);
            for (int i = 0; i < encoded.size(); i++) {
                Outgoing sent = commands.get(i);
                encoded.get(i).onComplete((items, failure) -> deliver(sent, Reply.of(items, failure)));
            }
        } catch (RuntimeException | Error e) {
            // Some of them may have been written, so the connection can no longer be trusted.
            Connector.close(open);
            commands.forEach(each -> deliver(each, Reply.of(List.of(), e)));
        }
    }

    /** Redis's answers are read on the I/O thread. A failure may come from any thread, or from inside a send. */
    private void deliver(Outgoing sent, Reply reply) {
        if (reply.failed()) {
            io.execute(() -> sent.receiver().accept(reply));
        } else {
            sent.receiver().accept(reply);
        }
    }

    final void lose(Throwable cause) {
        if (!ended) {
            close();
            lost(cause);
        }
    }

    final void close() {
        ended = true;
        if (connection != null) {
            Connector.close(connection);
        }
    }

    private void begin(StatefulRedisConnection<byte[], byte[]> opened, @Nullable Throwable failure) {
        if (failure != null) {
            lose(failure);
        } else if (ended) {
            Connector.close(opened);
        } else {
            connection = opened;
            opened(opened);
            question();
        }
    }

    private void question() {
        asking = true;
        askedAt = io.now();
        var unused = ask().thenAcceptAsync(this::receive, io);
    }

    private void receive(Reply reply) {
        asking = false;
        if (reply.failed() && !reply.refused()) {
            lose(Objects.requireNonNull(reply.failure()));
        } else if (!ended) {
            answered(reply);
        }
    }
}
