package dev.stampede.redis.transport;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** The commands of one send, and the replies that they have got so far. */
final class Exchange {

    /** Who waits for the replies. */
    enum Kind {
        /** A caller does, so a slow master is skipped. */
        CALL,
        /** Background work does, which can wait for a slow master. */
        BACKGROUND,
        /** Nobody does, and a failure is no error. */
        OFFER
    }

    /** One command on its way. */
    final class Request {
        private final int index;
        Command command;
        int redirects;

        /** Whether ASKING must precede the command, because its slot is being moved to the next master to get it. */
        boolean asking;

        /** When it entered its present {@link Pipeline}, and the bytes that it counts for in the window there. */
        long queuedAt;

        long bytes;

        private Request(int index, Command command) {
            this.index = index;
            this.command = command;
        }

        Kind kind() {
            return kind;
        }

        /** Only the first reply counts. */
        void complete(Reply reply) {
            if (!isDone()) {
                failed |= reply.failed();
                record(index, reply);
            }
        }

        /** Ends a request for a master that is known to be down or slow, which is no new error. */
        void skip() {
            record(index, Reply.NONE);
        }

        boolean isDone() {
            return replies[index] != null || result.isDone();
        }
    }

    private final Kind kind;
    private final Health health;
    private final List<Request> requests;
    private final Reply[] replies;
    private final CompletableFuture<List<Reply>> result = new CompletableFuture<>();
    private final Consumer<Exchange> ended;
    private int missing;
    private boolean failed;

    /**
     * The sender's thread creates an exchange, and hands it to the {@link IoThread}.
     *
     * @param ended runs after whatever depends on the result, so that a stop also waits for the sends that follow
     */
    Exchange(List<Command> commands, Kind kind, Health health, Consumer<Exchange> ended) {
        this.ended = ended;
        this.kind = kind;
        this.health = health;
        this.requests = new ArrayList<>(commands.size());
        this.replies = new Reply[commands.size()];
        this.missing = commands.size();
        commands.forEach(command -> requests.add(new Request(requests.size(), command)));
    }

    List<Request> requests() {
        return requests;
    }

    CompletableFuture<List<Reply>> result() {
        return result;
    }

    /** Ends the send without any reply. What has not been written by now never is. Any thread may call this. */
    void abandon() {
        result.complete(Collections.nCopies(replies.length, Reply.NONE));
    }

    private void record(int index, Reply reply) {
        replies[index] = reply;
        if (--missing == 0) {
            if (failed && kind != Kind.OFFER) {
                health.countError();
            }
            result.complete(Arrays.asList(replies));
            ended.accept(this);
        }
    }
}
