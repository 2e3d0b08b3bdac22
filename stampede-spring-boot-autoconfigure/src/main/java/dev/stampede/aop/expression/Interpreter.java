package dev.stampede.aop.expression;

import java.lang.reflect.InvocationTargetException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.expression.AccessException;
import org.springframework.expression.BeanResolver;
import org.springframework.expression.ConstructorResolver;
import org.springframework.expression.EvaluationContext;
import org.springframework.expression.EvaluationException;
import org.springframework.expression.Expression;
import org.springframework.expression.ExpressionInvocationTargetException;
import org.springframework.expression.MethodResolver;
import org.springframework.expression.OperatorOverloader;
import org.springframework.expression.PropertyAccessor;
import org.springframework.expression.TypeComparator;
import org.springframework.expression.TypeConverter;
import org.springframework.expression.TypeLocator;
import org.springframework.expression.TypedValue;
import org.springframework.expression.spel.SpelEvaluationException;

/** Evaluates an expression with SpEL. The resolvers, and so their caches, come from {@code shared}. */
record Interpreter(
        Attribute attribute,
        Parameters parameters,
        Map<String, Step> variables,
        Expression expression,
        EvaluationContext shared)
        implements Step {

    @Override
    public @Nullable Object get(Object target, @Nullable Object[] args, @Nullable Object result) {
        try {
            return expression.getValue(new Call(target, args, result));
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

    private final class Call implements EvaluationContext {

        private final Object target;
        private final @Nullable Object[] args;
        private final @Nullable Object result;
        private final TypedValue root;

        Call(Object target, @Nullable Object[] args, @Nullable Object result) {
            this.target = target;
            this.args = args;
            this.result = result;
            this.root = new TypedValue(new Root(parameters, target, args));
        }

        @Override
        public TypedValue getRootObject() {
            return root;
        }

        @Override
        public @Nullable Object lookupVariable(String name) {
            Step variable = variables.get(name);
            return variable == null ? null : variable.get(target, args, result);
        }

        @Override
        public void setVariable(String name, @Nullable Object value) {
            throw new UnsupportedOperationException("Assignments are refused at start-up");
        }

        @Override
        public List<PropertyAccessor> getPropertyAccessors() {
            return shared.getPropertyAccessors();
        }

        @Override
        public List<ConstructorResolver> getConstructorResolvers() {
            return shared.getConstructorResolvers();
        }

        @Override
        public List<MethodResolver> getMethodResolvers() {
            return shared.getMethodResolvers();
        }

        @Override
        public @Nullable BeanResolver getBeanResolver() {
            return shared.getBeanResolver();
        }

        @Override
        public TypeLocator getTypeLocator() {
            return shared.getTypeLocator();
        }

        @Override
        public TypeConverter getTypeConverter() {
            return shared.getTypeConverter();
        }

        @Override
        public TypeComparator getTypeComparator() {
            return shared.getTypeComparator();
        }

        @Override
        public OperatorOverloader getOperatorOverloader() {
            return shared.getOperatorOverloader();
        }
    }
}
