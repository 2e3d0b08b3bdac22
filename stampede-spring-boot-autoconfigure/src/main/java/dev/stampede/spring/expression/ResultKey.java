package dev.stampede.spring.expression;

import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;
import org.springframework.expression.EvaluationContext;
import org.springframework.expression.Expression;
import org.springframework.expression.spel.SpelParserConfiguration;
import org.springframework.expression.spel.standard.SpelExpressionParser;
import org.springframework.expression.spel.support.StandardEvaluationContext;

/** The {@code resultKey} of a batch method: a path of properties, which SpEL reads. */
public final class ResultKey {

    private ResultKey() {}

    /** Returns a reader of a dotted property path that holds an id. A null on the way gives null. */
    public static Function<Object, @Nullable Object> reader(ResolvableType type, String path, ResolvableType id) {
        Attribute attribute = new Attribute(type.toString(), "resultKey", path);
        ResolvableType owner = type;
        for (String name : path.split("\\.", -1)) {
            ResolvableType next = DeclaredProperties.propertyType(owner, name);
            if (next == null && (owner.toClass() != Object.class || !name.matches("\\w+"))) {
                throw DeclaredProperties.missing(attribute, owner.toClass(), name);
            }
            owner = next == null ? ResolvableType.NONE : next;
        }
        if (!KeyType.ofType(owner).fits(KeyType.ofType(id))) {
            throw attribute.invalid(
                    "gives " + KeyType.ofType(owner) + ", which never equals an id of type " + KeyType.ofType(id),
                    "Name the property that holds the id.");
        }
        SpelParserConfiguration compiling =
                StepFactory.configuration(true, type.toClass().getClassLoader());
        Expression reader = new SpelExpressionParser(compiling).parseExpression(path.replace(".", "?."));
        EvaluationContext context = new StandardEvaluationContext();
        return result -> attribute.evaluate(reader, context, result);
    }
}
