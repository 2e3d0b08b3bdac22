package dev.stampede.redis.transport;

import io.lettuce.core.RedisChannelHandler;
import io.lettuce.core.api.StatefulConnection;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/** A connection to one server, for commands. Its replies arrive on the {@link IoThread}, and have no deadline. */
record Connection(StatefulConnection<byte[], byte[]> lettuce, Executor io) {

    CompletableFuture<Reply> send(Command command) {
        return send(List.of(command)).get(0);
    }

    /** Writes the commands in one go, and returns a future for each. A failure is a reply too. */
    List<CompletableFuture<Reply>> send(List<Command> commands) {
        try {
            var encoded = commands.stream().map(Command::toLettuce).toList();
            lettuce.dispatch(encoded);
            return encoded.stream()
                    .map(command -> command.handleAsync(Reply::of, io))
                    .toList();
        } catch (RuntimeException | Error e) {
            // Some of them may have been written, so the connection can no longer be trusted.
            close();
            return Collections.nCopies(
                    commands.size(), CompletableFuture.supplyAsync(() -> Reply.of(List.of(), e), io));
        }
    }

    boolean isOpen() {
        return lettuce.isOpen();
    }

    void close() {
        close(lettuce);
    }

    /** Lettuce logs a warning if a connection is closed twice. */
    static void close(StatefulConnection<?, ?> connection) {
        if (!((RedisChannelHandler<?, ?>) connection).isClosed()) {
            var unused = connection.closeAsync();
        }
    }
}
