package dev.stampede.redis.transport;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lettuce.core.RedisCommandExecutionException;
import java.util.List;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** The outcome of a {@link Command}: the items that Redis answered, or why there are none. */
public record Reply(List<Object> items, @Nullable Throwable failure) {

    /** The request was not sent, or no answer came in time. */
    public static final Reply NONE = new Reply(List.of(), new TimeoutException("no reply in time"));

    public static @Nullable Reply firstFailed(List<Reply> replies) {
        for (Reply reply : replies) {
            if (reply.failed()) {
                return reply;
            }
        }
        return null;
    }

    public boolean failed() {
        return failure != null;
    }

    /** Returns whether Redis answered with an error, which shows that it is within reach. */
    public boolean refused() {
        return failure instanceof RedisCommandExecutionException;
    }

    /** Returns an item as text, which is empty for a nil. */
    public String text(int index) {
        return items.get(index) instanceof byte[] bytes ? new String(bytes, UTF_8) : "";
    }

    public long number(int index) {
        return (Long) items.get(index);
    }

    public byte[] bytes(int index) {
        return (byte[]) items.get(index);
    }
}
