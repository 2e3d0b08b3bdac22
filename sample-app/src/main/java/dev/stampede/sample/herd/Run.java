package dev.stampede.sample.herd;

import java.util.List;

/** An experiment so far: the calls that have ended in each of its two herds of {@code size} callers. */
record Run(boolean running, int size, List<Call> unprotected, List<Call> coalesced) {}
