package dev.stampede.spring.transaction;

import dev.stampede.spring.settings.Classpath;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.Supplier;
import org.aopalliance.aop.Advice;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.aspectj.AspectJPrecedenceInformation;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.interceptor.TransactionAspectSupport;
import org.springframework.transaction.interceptor.TransactionAttribute;
import org.springframework.transaction.interceptor.TransactionAttributeSource;
import org.springframework.transaction.support.ResourceTransactionManager;
import org.springframework.util.ReflectionUtils;
import org.springframework.util.function.SingletonSupplier;

/**
 * A method's own {@code @Transactional}, which takes effect after Stampede's advice.
 *
 * @param coversMethod whether the whole method is sure to run in a transaction
 * @param suspends whether it suspends its manager's open transaction; those of other managers stay open
 * @param owner gives its manager's data source or other resource factory, or else the manager itself
 */
public record OwnTransaction(boolean coversMethod, boolean suspends, Supplier<Object> owner) {

    private static final Object ANY_OWNER = new Object();

    /** Takes a call out of all the transactions around it. */
    public static final OwnTransaction SUSPENDS_ALL = new OwnTransaction(false, true, () -> ANY_OWNER);

    /** Whether the application has Spring's transaction classes. */
    static final boolean POSSIBLE = Classpath.has("org.springframework.transaction.TransactionExecutionListener");

    /** Returns the transaction that a piece of advice gives a method, if any. */
    public static @Nullable OwnTransaction of(Advice advice, Method method, Class<?> targetClass) {
        return POSSIBLE ? Declarations.read(advice, method, targetClass) : null;
    }

    /** Returns the transaction that a proxy's target gives a method, as a Spring Data repository does. */
    public static @Nullable OwnTransaction inTargetOf(Advised proxy, Method method) {
        if (!(AopProxyUtils.getSingletonTarget(proxy) instanceof Advised target)) {
            return null;
        }
        Class<?> targetClass = Objects.requireNonNullElse(target.getTargetClass(), method.getDeclaringClass());
        return Arrays.stream(target.getAdvisors())
                .filter(advisor -> !(advisor instanceof AspectJPrecedenceInformation))
                .map(advisor -> of(advisor.getAdvice(), method, targetClass))
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(null);
    }

    boolean hasSameOwner(OpenTransaction open) {
        return owner.get() == ANY_OWNER || open.owner().equals(owner.get());
    }

    /** Holds the code that needs Spring's transaction classes. */
    static final class Declarations {

        private Declarations() {}

        static Object ownerOf(Object manager) {
            Object target = AopProxyUtils.getSingletonTarget(manager);
            if (target != null) {
                return ownerOf(target);
            }
            return manager instanceof ResourceTransactionManager resources ? resources.getResourceFactory() : manager;
        }

        static @Nullable OwnTransaction read(Advice advice, Method method, Class<?> targetClass) {
            TransactionAttributeSource source =
                    advice instanceof TransactionAspectSupport aspect ? aspect.getTransactionAttributeSource() : null;
            TransactionAttribute attribute =
                    source == null ? null : source.getTransactionAttribute(method, targetClass);
            if (attribute == null) {
                return null;
            }
            int propagation = attribute.getPropagationBehavior();
            return new OwnTransaction(
                    propagation != TransactionDefinition.PROPAGATION_SUPPORTS
                            && propagation != TransactionDefinition.PROPAGATION_NOT_SUPPORTED
                            && propagation != TransactionDefinition.PROPAGATION_NEVER,
                    propagation == TransactionDefinition.PROPAGATION_REQUIRES_NEW
                            || propagation == TransactionDefinition.PROPAGATION_NOT_SUPPORTED,
                    SingletonSupplier.of(() -> ownerOf(manager(advice, attribute, targetClass))));
        }

        /** Spring has five rules for choosing the manager, and offers them only to subclasses of its advice. */
        private static Object manager(Advice advice, TransactionAttribute attribute, Class<?> targetClass) {
            Method determine = Objects.requireNonNull(ReflectionUtils.findMethod(
                    TransactionAspectSupport.class,
                    "determineTransactionManager",
                    TransactionAttribute.class,
                    Class.class));
            ReflectionUtils.makeAccessible(determine);
            return Objects.requireNonNullElse(
                    ReflectionUtils.invokeMethod(determine, advice, attribute, targetClass), advice);
        }
    }
}
