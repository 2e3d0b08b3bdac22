package dev.stampede.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lettuce.core.RedisCommandExecutionException;
import java.util.List;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** The outcome of a {@link Request}: the items that Redis answered, or why there are none. */
record Reply(List<Object> items, @Nullable Throwable failure) {

    /** The request was not sent, or no answer came in time. */
    static final Reply NONE = new Reply(List.of(), new TimeoutException("no reply in time"));

    static @Nullable Reply firstFailed(List<Reply> replies) {
        for (Reply reply : replies) {
            if (reply.failed()) {
                return reply;
            }
        }
        return null;
    }

    boolean failed() {
        return failure != null;
    }

    /** Returns whether Redis answered with an error, which shows that it is within reach. */
    boolean refused() {
        return failure instanceof RedisCommandExecutionException;
    }

    /** Returns an item as text, which is empty for a nil. */
    String text(int index) {
        return items.get(index) instanceof byte[] bytes ? new String(bytes, UTF_8) : "";
    }

    long number(int index) {
        return (Long) items.get(index);
    }

    byte[] bytes(int index) {
        return (byte[]) items.get(index);
    }
}
