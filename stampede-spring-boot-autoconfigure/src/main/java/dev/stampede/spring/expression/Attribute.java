package dev.stampede.spring.expression;

import dev.stampede.StampedeException;
import dev.stampede.spring.settings.SetupException;

/** An expression as the user wrote it on {@code owner}, and the wording of its errors. */
record Attribute(String owner, String name, String source) {

    /** A mistake found at start-up. The problem continues a sentence whose subject is the attribute. */
    SetupException invalid(String problem, String fix) {
        return new SetupException(this + " " + problem + ".", fix);
    }

    /** A failure during a call. It has no cause, since a cause's message may hold an argument. */
    StampedeException failure(String reason) {
        return new StampedeException("Cannot evaluate " + this + " of " + owner + ": " + reason);
    }

    /** Rethrows what called code threw if that is unchecked, and otherwise returns the failure to throw. */
    StampedeException thrownByUser(Throwable thrown) {
        if (thrown instanceof RuntimeException unchecked) {
            throw unchecked;
        }
        if (thrown instanceof Error error) {
            throw error;
        }
        return failure("it called code that threw " + thrown.getClass().getName());
    }

    @Override
    public String toString() {
        return source.isBlank() ? "the default " + name + " (all arguments)" : name + " = \"" + source + "\"";
    }
}
