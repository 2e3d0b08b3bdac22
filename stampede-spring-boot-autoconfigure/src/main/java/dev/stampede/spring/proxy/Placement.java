package dev.stampede.spring.proxy;

import dev.stampede.core.monitoring.Warnings;
import dev.stampede.spring.coalesce.Coalescing;
import dev.stampede.spring.intercept.BoxedResultAdvice;
import dev.stampede.spring.intercept.CachedMethod;
import dev.stampede.spring.intercept.EvictInterceptor;
import dev.stampede.spring.intercept.MethodAdvice;
import dev.stampede.spring.intercept.MethodAdvisor;
import dev.stampede.spring.intercept.ReadInterceptor;
import dev.stampede.spring.intercept.ReturnShape;
import dev.stampede.spring.operation.Annotated;
import dev.stampede.spring.proxy.ProxyChain.Link;
import dev.stampede.spring.transaction.OwnTransaction;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.aopalliance.aop.Advice;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.Advisor;
import org.springframework.aop.PointcutAdvisor;
import org.springframework.aop.aspectj.AspectJPrecedenceInformation;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.interceptor.ExposeInvocationInterceptor;
import org.springframework.validation.beanvalidation.MethodValidationInterceptor;

/**
 * Puts one method's advice into a bean's proxies. It goes innermost, so that all other advice runs for every caller.
 * The exception is a transaction with nothing inside it that a hit would miss: the advice goes directly outside that
 * one, so that hits and waiters take no connection. A method that only evicts does so inside its own transaction, whose
 * after-commit listeners then find the eviction applied.
 */
record Placement(ProxyChain chain, Annotated annotated) {

    void place(MethodAdvice advice) {
        List<CachedMethod> readers = advice.readers();
        List<Link> links = chain.links().stream().filter(this::applies).toList();
        int position = readers.isEmpty() ? links.size() : readerPosition(links);
        List<Link> outside = links.subList(0, position);
        List<Link> inside = links.subList(position, links.size());

        Advised proxy = inside.isEmpty() ? chain.innermost() : inside.get(0).proxy();
        int index = inside.isEmpty()
                ? proxy.getAdvisors().length
                : proxy.indexOf(inside.get(0).advisor());
        OwnTransaction own =
                inside.isEmpty() ? OwnTransaction.inTargetOf(proxy, annotated.method()) : transaction(inside.get(0));
        boolean inOwnTransaction = outside.stream().anyMatch(this::isTransaction);
        if (chain.proxies().stream().anyMatch(Advised::isExposeProxy)) {
            readers.forEach(CachedMethod::proxyIsExposed);
        }
        // Each piece goes in before those that have been added.
        for (int i = readers.size() - 1; i >= 0; i--) {
            CachedMethod reader = readers.get(i);
            boolean innermost = inside.isEmpty() && i == readers.size() - 1;
            if (inOwnTransaction) {
                warnOfOwnTransaction(reader, outside);
                reader = reader.insideOwnTransaction();
            }
            add(proxy, index, new ReadInterceptor(reader.around(own), proxy, innermost));
        }
        advice.evictors().forEach(evictor -> add(proxy, index, evictor.around(own)));
        // Spring puts validation last. It changes nothing, so a load can afford to pass it twice.
        inside.stream()
                .filter(Placement::isValidation)
                .forEach(link -> add(proxy, index, link.advisor().getAdvice()));
        if (ReturnShape.needsBoxedResult(annotated.method())) {
            chain.proxies().forEach(layer -> add(layer, 0, BoxedResultAdvice.create()));
        }
    }

    /**
     * Repeats evictions where Spring's own advice would have made them, if unknown advice lies inside that place. It may
     * be a library's transaction, before whose commit another call could cache the old value again.
     */
    void repeatAt(Link springs, List<EvictInterceptor> evictors) {
        boolean hasUnknown = !evictors.isEmpty()
                && chain.links().stream()
                        .dropWhile(link -> !link.advisor().equals(springs.advisor()))
                        .anyMatch(link ->
                                !Coalescing.isSprings(link.advisor()) && applies(link) && isForEveryCaller(link));
        if (hasUnknown) {
            evictors.forEach(evictor -> add(springs.proxy(), springs.proxy().indexOf(springs.advisor()), evictor));
        }
    }

    /** Returns the position of the outermost transaction that holds nothing for every caller, or else the end. */
    private int readerPosition(List<Link> links) {
        int position = links.size();
        for (int i = links.size() - 1; i >= 0 && !isForEveryCaller(links.get(i)); i--) {
            if (isTransaction(links.get(i))) {
                position = i;
            }
        }
        return position;
    }

    private void warnOfOwnTransaction(CachedMethod reader, List<Link> outside) {
        List<String> causes = outside.stream()
                .dropWhile(link -> !isTransaction(link))
                .filter(this::isForEveryCaller)
                .map(Placement::describe)
                .distinct()
                .toList();
        String warning = "Stampede runs inside the method's transaction, because " + causes + " is inside it and has"
                + " to run for every caller. So hits and waiters take a connection, refreshes run on a caller's"
                + " thread, and loads are coalesced only if the transaction is read-only. To save the connection,"
                + " put @Order(0) on the aspect's class. For a library's aspect, such as Micrometer's TimedAspect,"
                + " make its bean a subclass that has @Order(0). Or move @Transactional to a bean that this method"
                + " calls.";
        if (reader.shape().startsOnSubscription()) {
            warning += " Until then, calls bypass Stampede unless the transaction manager is reactive.";
        }
        reader.region().warnings().warn(Warnings.Kind.IN_OWN_TRANSACTION, warning);
    }

    /** Any advice may check access or change the result, unless it is known not to. */
    private boolean isForEveryCaller(Link link) {
        return !isTransaction(link)
                && !isValidation(link)
                && !link.advisor().equals(ExposeInvocationInterceptor.ADVISOR)
                && !describe(link).startsWith("org.springframework.dao.");
    }

    private boolean isTransaction(Link link) {
        return transaction(link) != null;
    }

    private @Nullable OwnTransaction transaction(Link link) {
        return isAspect(link)
                ? null
                : OwnTransaction.of(link.advisor().getAdvice(), annotated.method(), chain.targetClass());
    }

    private static boolean isValidation(Link link) {
        return !isAspect(link) && link.advisor().getAdvice() instanceof MethodValidationInterceptor;
    }

    /** An aspect's advice is created on demand, so it is not asked for. */
    private static boolean isAspect(Link link) {
        return link.advisor() instanceof AspectJPrecedenceInformation;
    }

    private static String describe(Link link) {
        return link.advisor() instanceof AspectJPrecedenceInformation aspect
                ? aspect.getAspectName()
                : link.advisor().getAdvice().getClass().getName();
    }

    private boolean applies(Link link) {
        Advisor advisor = link.advisor();
        if (ProxyChain.isStampedes(advisor)) {
            return false;
        }
        return !(advisor instanceof PointcutAdvisor advising)
                || declarations(link.proxy())
                        .anyMatch(method ->
                                advising.getPointcut().getMethodMatcher().matches(method, chain.targetClass()));
    }

    /** A JDK proxy shows a pointcut the interface's method, and not the target's. */
    private Stream<Method> declarations(Advised proxy) {
        Stream<Method> inInterfaces = Arrays.stream(proxy.getProxiedInterfaces())
                .flatMap(type -> Arrays.stream(type.getMethods()))
                .filter(method -> annotated.receives(method, chain.targetClass()));
        return Stream.concat(Stream.of(annotated.method()), inInterfaces);
    }

    private void add(Advised proxy, int index, Advice advice) {
        proxy.addAdvisor(index, new MethodAdvisor(annotated, chain.targetClass(), advice));
    }
}
