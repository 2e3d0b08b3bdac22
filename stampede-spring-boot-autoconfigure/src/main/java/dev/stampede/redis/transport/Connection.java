package dev.stampede.redis.transport;

import io.lettuce.core.RedisChannelHandler;
import io.lettuce.core.api.StatefulConnection;
import io.lettuce.core.protocol.AsyncCommand;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.ObjIntConsumer;

/** A connection to one server, for commands. Its replies arrive on the {@link IoThread}, and have no deadline. */
record Connection(StatefulConnection<byte[], byte[]> lettuce, Executor io) {

    CompletableFuture<Reply> send(Command command) {
        CompletableFuture<Reply> future = new CompletableFuture<>();
        send(List.of(command), (reply, index) -> future.complete(reply));
        return future;
    }

    /** Writes the commands in one go. The receiver gets each reply with its command's index. A failure is a reply too. */
    void send(List<Command> commands, ObjIntConsumer<Reply> receiver) {
        try {
            List<AsyncCommand<byte[], byte[], List<Object>>> encoded = new ArrayList<>(commands.size());
            commands.forEach(command -> encoded.add(command.toLettuce()));
            lettuce.dispatch(encoded);
            for (int i = 0; i < encoded.size(); i++) {
                int index = i;
                encoded.get(i).onComplete((items, failure) -> deliver(Reply.of(items, failure), index, receiver));
            }
        } catch (RuntimeException | Error e) {
            // Some of them may have been written, so the connection can no longer be trusted.
            close(lettuce);
            for (int i = 0; i < commands.size(); i++) {
                deliver(Reply.of(List.of(), e), i, receiver);
            }
        }
    }

    /** The receiver runs as a task of its own, and so never inside a send. */
    private void deliver(Reply reply, int index, ObjIntConsumer<Reply> receiver) {
        io.execute(() -> receiver.accept(reply, index));
    }

    /** Lettuce logs a warning if a connection is closed twice. */
    static void close(StatefulConnection<?, ?> connection) {
        if (!((RedisChannelHandler<?, ?>) connection).isClosed()) {
            var unused = connection.closeAsync();
        }
    }
}
