package dev.stampede.aop;

import dev.stampede.aop.Resolver.Resolved;
import dev.stampede.aop.Transactions.Role;
import dev.stampede.core.Notices;
import java.lang.reflect.Method;
import java.util.List;
import org.aopalliance.aop.Advice;
import org.springframework.aop.Advisor;
import org.springframework.aop.PointcutAdvisor;
import org.springframework.aop.aspectj.AspectJPrecedenceInformation;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.support.DefaultPointcutAdvisor;
import org.springframework.aop.support.StaticMethodMatcherPointcut;

/**
 * Puts one method's advice into a proxy's chain: innermost, so that all other advice runs for every caller; but
 * directly outside a transaction, so that hits and waiters take no connection.
 *
 * @param others the chain without Stampede's advice
 */
record Placement(Advised proxy, List<Advisor> others, Class<?> targetClass, Annotated annotated) {

    void place(Resolved resolved) {
        int transaction = 0;
        while (transaction < others.size() && role(others.get(transaction)) == Role.NONE) {
            transaction++;
        }
        boolean transactional = transaction < others.size();
        boolean leaves = transactional && role(others.get(transaction)) == Role.LEAVES;
        int position = transactional ? proxy.indexOf(others.get(transaction)) : proxy.getAdvisors().length;
        Reader reader = resolved.reader();
        if (reader != null) {
            if (transactional) {
                checkSkipped(reader, others.subList(transaction + 1, others.size()));
            }
            add(position, leaves ? reader.outsideTransactions() : reader);
        }
        Evictor evictor = resolved.evictor();
        if (evictor != null) {
            add(position, leaves ? evictor.outsideTransactions() : evictor);
        }
    }

    private Role role(Advisor advisor) {
        // An aspect's advice is created on demand, and is never Spring's transaction advice.
        return advisor instanceof AspectJPrecedenceInformation
                ? Role.NONE
                : Transactions.role(advisor.getAdvice(), annotated.method(), targetClass);
    }

    private void checkSkipped(Reader reader, List<Advisor> inside) {
        List<String> skipped = inside.stream()
                .filter(advisor -> !(advisor instanceof Marker) && applies(advisor))
                .map(Placement::describe)
                .filter(name -> !name.startsWith("org.springframework.dao."))
                .distinct()
                .toList();
        if (skipped.stream().anyMatch(name -> name.startsWith("org.springframework.security."))) {
            throw new SetupException(
                            "Its transaction is ordered outside Spring Security, so a hit would skip the authorization.",
                            "Remove the order from @EnableTransactionManagement, or move @Transactional to a bean that"
                                    + " this method calls.")
                    .at("@Coalesced on " + annotated.label());
        }
        if (!skipped.isEmpty()) {
            reader.entries()
                    .notices()
                    .warn(
                            Notices.Kind.SKIPS_ADVICE,
                            "hits and waiters skip the advice inside its transaction: " + skipped
                                    + ". To run an aspect for every caller, give it an @Order.");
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
        proxy.addAdvisor(position, new DefaultPointcutAdvisor(new Only(annotated), advice));
    }

    private static final class Only extends StaticMethodMatcherPointcut {

        private final Annotated annotated;

        Only(Annotated annotated) {
            this.annotated = annotated;
        }

        @Override
        public boolean matches(Method method, Class<?> targetClass) {
            return annotated.receives(method, targetClass);
        }
    }
}
