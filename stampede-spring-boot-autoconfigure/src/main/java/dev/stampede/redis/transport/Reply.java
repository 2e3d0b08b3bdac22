package dev.stampede.redis.transport;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lettuce.core.RedisCommandExecutionException;
import java.util.List;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;
import org.springframework.core.NestedExceptionUtils;

/**
 * The outcome of a {@link Command}: the items that Redis answered, or why there are none. Reading an item that is
 * missing or has another type throws an IllegalStateException, which is for {@link RedisTransport#unreadable}.
 */
public record Reply(List<Object> items, @Nullable Throwable failure) {

    /** The request was not sent, or no answer came in time. */
    public static final Reply NONE = new Reply(List.of(), new TimeoutException("no reply in time"));

    static Reply of(List<Object> items, @Nullable Throwable failure) {
        return failure == null
                ? new Reply(items, null)
                : new Reply(List.of(), NestedExceptionUtils.getMostSpecificCause(failure));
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
        return index < items.size() && items.get(index) == null ? "" : new String(bytes(index), UTF_8);
    }

    /** Returns a whole number, which some servers send as a float when a script has computed it. */
    public long number(int index) {
        return index < items.size() && items.get(index) instanceof Double real && real % 1 == 0
                ? real.longValue()
                : item(index, Long.class);
    }

    public byte[] bytes(int index) {
        return item(index, byte[].class);
    }

    private <T> T item(int index, Class<T> type) {
        Object item = index < items.size() ? items.get(index) : null;
        if (!type.isInstance(item)) {
            throw new IllegalStateException("expected " + type.getSimpleName() + " as item " + index + ", but got "
                    + (item == null ? "nothing" : item.getClass().getSimpleName()));
        }
        return type.cast(item);
    }

    long size() {
        return sizeOf(items);
    }

    /** Adds up the byte arrays and strings among the items, at any depth. */
    static long sizeOf(List<?> items) {
        long size = 0;
        for (Object item : items) {
            if (item instanceof byte[] bytes) {
                size += bytes.length;
            } else if (item instanceof String text) {
                size += text.length();
            } else if (item instanceof List<?> nested) {
                size += sizeOf(nested);
            }
        }
        return size;
    }
}
