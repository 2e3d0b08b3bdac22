package dev.stampede.spring.expression;

import java.lang.reflect.InvocationTargetException;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.expression.AccessException;
import org.springframework.expression.EvaluationException;
import org.springframework.expression.ExpressionInvocationTargetException;
import org.springframework.expression.spel.ExpressionState;
import org.springframework.expression.spel.SpelEvaluationException;
import org.springframework.expression.spel.SpelNode;
import org.springframework.expression.spel.support.StandardEvaluationContext;

/** Evaluates an expression with SpEL. The resolvers, and so their caches, come from {@code shared}. */
record Interpreter(
        Attribute attribute,
        Parameters parameters,
        Map<String, Step> variables,
        SpelNode expression,
        StandardEvaluationContext shared)
        implements Step {

    @Override
    public @Nullable Object get(Object target, @Nullable Object[] args, @Nullable Object result) {
        StandardEvaluationContext context = new StandardEvaluationContext(new Root(parameters, target, args));
        shared.applyDelegatesTo(context);
        variables.forEach((name, variable) -> context.setVariable(name, variable.get(target, args, result)));
        try {
            return expression.getValue(new ExpressionState(context));
        } catch (EvaluationException e) {
            Throwable cause = e.getCause();
            if (e instanceof ExpressionInvocationTargetException && cause != null) {
                throw attribute.thrownByUser(cause);
            }
            if (cause instanceof AccessException && cause.getCause() instanceof InvocationTargetException thrown) {
                throw attribute.thrownByUser(thrown.getTargetException());
            }
            // SpEL's messages quote values, so only the kind of failure is passed on.
            String kind = e instanceof SpelEvaluationException spel
                    ? spel.getMessageCode().name()
                    : "FAILURE";
            throw attribute.failure(kind.toLowerCase(Locale.ROOT).replace('_', ' ')
                    + (e.getPosition() > 0 ? " at position " + e.getPosition() : ""));
        }
    }
}
