package dev.stampede.spring.expression;

import dev.stampede.StampedeException;
import dev.stampede.spring.settings.SetupException;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.expression.EvaluationContext;
import org.springframework.expression.EvaluationException;
import org.springframework.expression.Expression;
import org.springframework.expression.spel.SpelEvaluationException;

/** An expression as the user wrote it on {@code owner}, and the wording of its errors. */
record Attribute(String owner, String name, String source) {

    static final String SYNTAX =
            "Correct the syntax: text goes in single quotes and arguments after #, as in \"'p:' + #id\".";

    /** A mistake found at start-up. The problem continues a sentence whose subject is the attribute. */
    SetupException invalid(String problem, String fix) {
        return new SetupException(this + " " + problem + ".", fix);
    }

    /** A failure during a call. It has no cause, since a cause's message may hold an argument. */
    StampedeException failure(String reason) {
        return new StampedeException("Cannot evaluate " + this + " of " + owner + ": " + reason);
    }

    /** Lets SpEL evaluate this attribute or a part of it, and fails as {@link Evaluator#evaluate} does. */
    @Nullable
    Object evaluate(Expression expression, EvaluationContext context, @Nullable Object root) {
        try {
            return expression.getValue(context, root);
        } catch (EvaluationException e) {
            // SpEL's messages quote values, so only the kind of failure and the class of its cause are passed on.
            String kind = e instanceof SpelEvaluationException spel
                    ? spel.getMessageCode().name()
                    : "FAILURE";
            Throwable cause = NestedExceptionUtils.getRootCause(e);
            throw failure(kind.toLowerCase(Locale.ROOT).replace('_', ' ')
                    + (e.getPosition() > 0 ? " at position " + e.getPosition() : "")
                    + (cause == null ? "" : ", caused by " + cause.getClass().getName()));
        }
    }

    @Override
    public String toString() {
        return source.isBlank() ? "the default " + name + " (all arguments)" : name + " = \"" + source + "\"";
    }
}
