package dev.stampede.spring.settings;

import dev.stampede.StampedeException;

/** A mistake in an annotation, a handle or the configuration. It stops start-up. */
public final class SetupException extends StampedeException {

    private static final long serialVersionUID = 1L;

    private final String problem;
    private final String fix;

    /** Creates the exception from two sentences: what is wrong and where, and what to do about it. */
    public SetupException(String problem, String fix) {
        super(problem + " " + fix);
        this.problem = problem;
        this.fix = fix;
    }

    /** Returns the mistake of a bad value, with a clause that says why and a sentence that says what to do. */
    public static SetupException invalid(String setting, String text, String why, String fix) {
        return text.contains("${")
                ? unfilled(setting, text)
                : new SetupException(setting + " is \"" + text + "\", " + why + ".", fix);
    }

    /** Returns the mistake of a placeholder that has no value. */
    public static SetupException unfilled(String setting, String text) {
        return new SetupException(
                setting + " is \"" + text + "\", which has a placeholder without a value.",
                "Set that property, or give a default after a colon, as in ${a.property:60s}.");
    }

    /** Returns what is wrong, and where. */
    public String problem() {
        return problem;
    }

    /** Returns what to do about it. */
    public String fix() {
        return fix;
    }

    /** Returns the same mistake with the place where it was made. */
    public SetupException at(String place) {
        return new SetupException(place + ": " + problem, fix);
    }
}
