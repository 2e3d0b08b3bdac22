package dev.stampede.value.plan;

import java.util.ArrayDeque;
import java.util.stream.Collectors;

/** Says why an object cannot be copied or stored. It gathers the path to that object as it passes up through a walk. */
public final class Refusal extends RuntimeException {

    private static final long serialVersionUID = 1;
    private static final int STEPS_SHOWN = 12;

    private final ArrayDeque<String> steps = new ArrayDeque<>();
    private String root;

    /** The predicate continues a sentence whose subject is the path, such as {@code Order.lines[]}. Advice follows it. */
    public Refusal(String predicate) {
        this("the value", predicate);
    }

    public Refusal(String subject, String predicate) {
        super(predicate, null, false, false);
        this.root = subject;
    }

    /** Returns the refusal for any failure. Another exception's message may hold data, so it is left out. */
    public static Refusal of(Throwable failure) {
        if (failure instanceof OutOfMemoryError error) {
            throw error;
        }
        return failure instanceof Refusal refusal
                ? refusal
                : new Refusal("could not be copied (" + failure.getClass().getName() + "). Return a DTO");
    }

    /** Notes that the object lies at or below one part of an object of this class. */
    public Refusal within(Class<?> holder, String part) {
        steps.push(part);
        root = holder.getSimpleName();
        return this;
    }

    @Override
    public String getMessage() {
        String path = steps.stream().limit(STEPS_SHOWN).collect(Collectors.joining());
        return root + path + (steps.size() > STEPS_SHOWN ? "... " : " ") + super.getMessage();
    }
}
