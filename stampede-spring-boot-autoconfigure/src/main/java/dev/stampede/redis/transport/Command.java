package dev.stampede.redis.transport;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lettuce.core.codec.ByteArrayCodec;
import io.lettuce.core.output.NestedMultiOutput;
import io.lettuce.core.protocol.AsyncCommand;
import io.lettuce.core.protocol.CommandArgs;
import io.lettuce.core.protocol.CommandType;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A command or a script on one key.
 *
 * @param name the name of a Redis command, in capitals
 * @param key the key, or the channel of a PUBLISH
 * @param arguments byte arrays go as they are, and anything else as its text
 */
public record Command(String name, @Nullable Script script, String key, List<Object> arguments) {

    static final Command ASKING = of("ASKING", "");

    public static Command of(String name, String key, Object... arguments) {
        return new Command(name, null, key, Arrays.asList(arguments));
    }

    public static Command of(Script script, String key, Object... arguments) {
        return new Command("EVALSHA", script, key, Arrays.asList(arguments));
    }

    /** Returns this script in the form for a server that does not know it yet. */
    Command withSource() {
        return new Command("EVAL", script, key, arguments);
    }

    /** Returns whether this is the read of a string, which may be moved behind the commands that follow it. */
    boolean mayRunLater() {
        return name.equals("MGET");
    }

    /** Returns the bytes of the arguments that may be large. */
    long size() {
        return Reply.sizeOf(arguments);
    }

    AsyncCommand<byte[], byte[], List<Object>> toLettuce() {
        CommandArgs<byte[], byte[]> words = new CommandArgs<>(ByteArrayCodec.INSTANCE);
        if (script != null) {
            words.add((name.equals("EVAL") ? script.source() : script.sha()).getBytes(UTF_8))
                    .add(1);
        }
        if (!key.isEmpty()) {
            words.addKey(key.getBytes(UTF_8));
        }
        for (Object argument : arguments) {
            words.add(
                    argument instanceof byte[] bytes
                            ? bytes
                            : argument.toString().getBytes(UTF_8));
        }
        return new AsyncCommand<>(new io.lettuce.core.protocol.Command<>(
                CommandType.valueOf(name), new NestedMultiOutput<>(ByteArrayCodec.INSTANCE), words));
    }
}
