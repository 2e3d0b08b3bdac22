package dev.stampede.behaviour.history;

import io.lettuce.core.resource.ClientResources;
import io.lettuce.core.resource.NettyCustomizer;
import io.netty.channel.Channel;
import java.util.ArrayList;
import java.util.List;

/** Closes all of one instance's sockets for good. To Redis and to the other instances that is a killed process. */
@SuppressWarnings("FutureReturnValueIgnored") // Nothing waits for a socket to close.
final class Plug implements NettyCustomizer {

    private final List<Channel> channels = new ArrayList<>();
    private boolean pulled;

    /** Returns what the instance has to connect with. */
    ClientResources resources() {
        return ClientResources.builder().nettyCustomizer(this).build();
    }

    @Override
    public synchronized void afterChannelInitialized(Channel channel) {
        channels.add(channel);
        if (pulled) {
            channel.close();
        }
    }

    synchronized void pull() {
        pulled = true;
        channels.forEach(Channel::close);
    }
}
