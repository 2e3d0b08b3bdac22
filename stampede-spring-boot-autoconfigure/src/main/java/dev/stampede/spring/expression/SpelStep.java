package dev.stampede.spring.expression;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.expression.BeanResolver;
import org.springframework.expression.ConstructorResolver;
import org.springframework.expression.EvaluationContext;
import org.springframework.expression.EvaluationException;
import org.springframework.expression.Expression;
import org.springframework.expression.MethodResolver;
import org.springframework.expression.OperatorOverloader;
import org.springframework.expression.PropertyAccessor;
import org.springframework.expression.TypeComparator;
import org.springframework.expression.TypeConverter;
import org.springframework.expression.TypeLocator;
import org.springframework.expression.TypedValue;

/** Lets SpEL evaluate an expression. The resolvers, and so their caches, come from {@code shared}. */
record SpelStep(
        Attribute attribute,
        Parameters parameters,
        Map<String, Step> variables,
        Expression expression,
        EvaluationContext shared)
        implements Step {

    @Override
    public @Nullable Object get(Object target, @Nullable Object[] args, @Nullable Object result) {
        try {
            return expression.getValue(new CallContext(target, args, result));
        } catch (EvaluationException e) {
            throw attribute.failure(e);
        }
    }

    /** The variables of one call. Spring's own contexts would copy them into a map for each evaluation. */
    private final class CallContext implements EvaluationContext {

        private final Object target;
        private final @Nullable Object[] args;
        private final @Nullable Object result;

        CallContext(Object target, @Nullable Object[] args, @Nullable Object result) {
            this.target = target;
            this.args = args;
            this.result = result;
        }

        @Override
        public TypedValue getRootObject() {
            return new TypedValue(new Root(parameters, target, args));
        }

        @Override
        public @Nullable Object lookupVariable(String name) {
            Step variable = variables.get(name);
            return variable == null ? null : variable.get(target, args, result);
        }

        @Override
        public void setVariable(String name, @Nullable Object value) {
            throw new UnsupportedOperationException("Start-up refuses assignments");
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
