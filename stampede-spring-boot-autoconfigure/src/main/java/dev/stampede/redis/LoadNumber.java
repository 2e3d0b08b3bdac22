package dev.stampede.redis;

import dev.stampede.core.SharedEntries.Version;

/**
 * One load of one key.
 *
 * @param generation the name's, which evictAll ends
 * @param epoch the hash's, which ends when the hash is deleted or lost
 * @param load rises with each lease of the epoch
 */
record LoadNumber(String generation, String epoch, long load) implements Version {

    /** Stands for no version: no hash has this epoch. */
    static final LoadNumber NONE = new LoadNumber("", "", 0);
}
