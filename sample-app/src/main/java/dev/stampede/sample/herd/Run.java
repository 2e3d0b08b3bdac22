package dev.stampede.sample.herd;

import java.util.List;
import java.util.UUID;

/**
 * An experiment so far: the calls that have ended in each of its two herds of {@code size} callers.
 *
 * @param instance differs for each start of the application, so that the page notices a restart
 */
record Run(UUID instance, boolean running, int size, List<Call> unprotected, List<Call> coalesced) {}
