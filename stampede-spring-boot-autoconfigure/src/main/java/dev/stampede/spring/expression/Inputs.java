package dev.stampede.spring.expression;

import org.jspecify.annotations.Nullable;

/**
 * What an expression reads beside the arguments.
 *
 * @param result whether it mentions {@code #result}
 * @param context whether it reaches a bean, the target, a static member or a constructor, which may answer differently
 *     on another thread
 * @param user null unless it mentions {@code authentication} or {@code principal}
 */
public record Inputs(
        boolean result, boolean context, @Nullable CurrentUser user) {

    /** The inputs of an expression that reads only arguments. */
    public static final Inputs NONE = new Inputs(false, false, null);

    /** Returns what this expression and another read together. */
    public Inputs and(@Nullable Evaluator other) {
        Inputs more = other == null ? NONE : other.inputs();
        return new Inputs(result || more.result, context || more.context, user != null ? user : more.user);
    }
}
