package dev.stampede.redis.transport;

import io.lettuce.core.api.StatefulConnection;
import java.util.ArrayList;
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
        var encoded = commands.stream().map(Command::toLettuce).toList();
        List<CompletableFuture<Reply>> replies = new ArrayList<>(encoded.size());
        encoded.forEach(command -> replies.add(command.handleAsync(Reply::of, io)));
        try {
            lettuce.dispatch(encoded);
        } catch (RuntimeException e) {
            encoded.forEach(command -> command.completeExceptionally(e));
        }
        return replies;
    }

    boolean isOpen() {
        return lettuce.isOpen();
    }

    void close() {
        var unused = lettuce.closeAsync();
    }
}
