package dev.stampede.core.execution;

import org.jspecify.annotations.Nullable;

/** Work that returns wherever it would wait, so that one piece of code serves blocking and asynchronous calls. */
public interface Job {

    /** Runs up to the next wait, and returns that; or null at the end. It blocks only in the user's method. */
    @Nullable
    Suspension advance();

    /** Returns how long its running load may go on once its caller has left: 0 if nobody else needs the result. */
    long graceWithoutCaller();

    /** Lets go of all that the job still holds. It is called once, however the job ended. */
    void finish();
}
