package dev.stampede.aop;

import dev.stampede.aop.Resolver.Resolved;
import dev.stampede.aop.Transactions.Role;
import dev.stampede.aop.settings.SetupException;
import dev.stampede.core.Notices;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import org.aopalliance.aop.Advice;
import org.springframework.aop.Advisor;
import org.springframework.aop.PointcutAdvisor;
import org.springframework.aop.aspectj.AspectJPrecedenceInformation;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.support.StaticMethodMatcherPointcutAdvisor;
import org.springframework.validation.beanvalidation.MethodValidationInterceptor;

/**
 * Puts one method's advice into a proxy's chain: innermost, so that all other advice runs for every caller; but
 * directly outside a transaction, so that hits and waiters take no connection. A method that only evicts does so
 * inside its own transaction, whose after-commit listeners then find the eviction applied.
 *
 * @param others the chain without Stampede's advice
 */
record Placement(Advised proxy, List<Advisor> others, Class<?> targetClass, Annotated annotated) {

    void place(Resolved resolved) {
        List<Advisor> chain = others.stream()
                .filter(advisor -> !(advisor instanceof Marker) && applies(advisor))
                .toList();
        // The transaction's advice, and all that follows it.
        List<Advisor> inside =
                chain.stream().dropWhile(advisor -> role(advisor) == Role.NONE).toList();
        Reader reader = resolved.reader();
        Evictor evictor = resolved.evictor();
        boolean aroundTransaction = reader != null && !inside.isEmpty();
        boolean leaves = aroundTransaction && role(inside.get(0)) == Role.LEAVES;
        int position = aroundTransaction ? proxy.indexOf(inside.get(0)) : proxy.getAdvisors().length;
        if (reader != null) {
            add(position, new ReadAdvice(leaves ? reader.outsideTransactions() : reader, proxy, !aroundTransaction));
        }
        if (evictor != null) {
            add(position, leaves ? evictor.outsideTransactions() : evictor);
        }
        if (reader != null && aroundTransaction) {
            List<String> skipped = new ArrayList<>();
            for (Advisor advisor : inside.subList(1, inside.size())) {
                if (!isAspect(advisor) && advisor.getAdvice() instanceof MethodValidationInterceptor validation) {
                    // Spring puts validation last. It changes nothing, so a load can afford to pass it twice.
                    add(position, validation);
                } else {
                    skipped.add(describe(advisor));
                }
            }
            checkSkipped(reader, skipped);
        }
    }

    private Role role(Advisor advisor) {
        return isAspect(advisor) ? Role.NONE : Transactions.role(advisor.getAdvice(), annotated.method(), targetClass);
    }

    /** An aspect's advice is created on demand, so it is not asked for. */
    private static boolean isAspect(Advisor advisor) {
        return advisor instanceof AspectJPrecedenceInformation;
    }

    private void checkSkipped(Reader reader, List<String> inside) {
        List<String> skipped = inside.stream()
                .filter(name -> !name.startsWith("org.springframework.dao."))
                .distinct()
                .toList();
        if (skipped.stream().anyMatch(name -> name.startsWith("org.springframework.security."))) {
            throw new SetupException(
                            "Its transaction is ordered outside Spring Security, so a hit would skip the authorization.",
                            "Remove the order from @EnableTransactionManagement, or move @Transactional to a bean that"
                                    + " this method calls.")
                    .at(annotated.place());
        }
        if (!skipped.isEmpty()) {
            reader.entries()
                    .notices()
                    .warn(
                            Notices.Kind.SKIPS_ADVICE,
                            "HITS AND WAITERS SKIP " + skipped + ", because that advice is inside the method's"
                                    + " transaction. If it checks access or filters results, CALLERS GET DATA"
                                    + " UNCHECKED. To run it for every caller, order it before the transaction, as"
                                    + " with @Order(0), or move @Transactional to a bean that this method calls.");
        }
    }

    private boolean applies(Advisor advisor) {
        return !(advisor instanceof PointcutAdvisor advising)
                || advising.getPointcut().getMethodMatcher().matches(annotated.method(), targetClass);
    }

    private static String describe(Advisor advisor) {
        return advisor instanceof AspectJPrecedenceInformation aspect
                ? aspect.getAspectName()
                : advisor.getAdvice().getClass().getName();
    }

    private void add(int position, Advice advice) {
        proxy.addAdvisor(position, new Placed(annotated, advice));
    }

    /** An advisor for one method only. */
    static final class Placed extends StaticMethodMatcherPointcutAdvisor {

        private static final long serialVersionUID = 1L;

        private final transient Annotated annotated;

        Placed(Annotated annotated, Advice advice) {
            super(advice);
            this.annotated = annotated;
        }

        @Override
        public boolean matches(Method method, Class<?> targetClass) {
            return annotated.receives(method, targetClass);
        }
    }
}
