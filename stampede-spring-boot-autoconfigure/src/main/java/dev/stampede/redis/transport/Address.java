package dev.stampede.redis.transport;

/**
 * Where a Redis server listens.
 *
 * @param host a name, an IP address, or the path of a Unix socket
 * @param port 0 for a Unix socket
 */
record Address(String host, int port) {

    boolean isUnixSocket() {
        return port == 0;
    }

    @Override
    public String toString() {
        return isUnixSocket() ? host : host + ":" + port;
    }
}
