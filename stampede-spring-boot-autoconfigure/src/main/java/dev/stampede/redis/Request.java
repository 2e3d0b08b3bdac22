package dev.stampede.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lettuce.core.codec.ByteArrayCodec;
import io.lettuce.core.output.NestedMultiOutput;
import io.lettuce.core.protocol.AsyncCommand;
import io.lettuce.core.protocol.Command;
import io.lettuce.core.protocol.CommandArgs;
import io.lettuce.core.protocol.CommandType;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A command or a script on one key.
 *
 * @param arguments byte arrays go as they are, and anything else as its text
 */
record Request(CommandType type, @Nullable Script script, String key, List<Object> arguments) {

    static Request of(CommandType type, String key, Object... arguments) {
        return new Request(type, null, key, Arrays.asList(arguments));
    }

    static Request of(Script script, String key, Object... arguments) {
        return new Request(CommandType.EVALSHA, script, key, Arrays.asList(arguments));
    }

    /** Returns this script in the form for a server that does not know it yet. */
    Request withSource() {
        return new Request(CommandType.EVAL, script, key, arguments);
    }

    AsyncCommand<byte[], byte[], List<Object>> toCommand() {
        CommandArgs<byte[], byte[]> words = new CommandArgs<>(ByteArrayCodec.INSTANCE);
        if (script != null) {
            words.add((type == CommandType.EVAL ? script.source : script.sha).getBytes(UTF_8))
                    .add(1);
        }
        words.addKey(key.getBytes(UTF_8));
        for (Object argument : arguments) {
            words.add(
                    argument instanceof byte[] bytes
                            ? bytes
                            : argument.toString().getBytes(UTF_8));
        }
        return new AsyncCommand<>(new Command<>(type, new NestedMultiOutput<>(ByteArrayCodec.INSTANCE), words));
    }
}
