package dev.stampede.redis.transport;

/**
 * How Redis is doing, as one instance sees it. The counts run from the creation of the {@link RedisTransport}.
 *
 * @param state {@code up}, {@code partial} if calls use only some masters, {@code slow} or {@code down}
 * @param masters the number of masters that own slots, or 0 until they have been found
 * @param mastersUp those that calls use
 * @param mastersSlow those that calls skip, and that still get evictions
 * @param outages how often calls have stopped using all masters
 * @param errors the sends and connection attempts that have failed
 * @param droppedKeys the keys, of any application, that the masters have dropped for lack of memory
 */
public record RedisStatus(
        String state, int masters, int mastersUp, int mastersSlow, long outages, long errors, long droppedKeys) {

    public int mastersDown() {
        return masters - mastersUp - mastersSlow;
    }
}
