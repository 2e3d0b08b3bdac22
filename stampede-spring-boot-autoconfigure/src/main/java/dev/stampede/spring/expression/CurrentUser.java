package dev.stampede.spring.expression;

import dev.stampede.StampedeException;
import dev.stampede.spring.settings.Classpath;
import java.security.Principal;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.expression.spel.SpelNode;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.security.core.context.SecurityContextHolderStrategy;
import org.springframework.util.function.SingletonSupplier;

/**
 * Supplies {@code authentication} and {@code principal}. An expression sees the user of the thread that evaluates it,
 * unless it is given a target that has been {@linkplain #bind bound} to a user. Users are typed as objects here, since
 * Spring Security may be absent.
 */
public final class CurrentUser {

    static final boolean AVAILABLE = Classpath.has("org.springframework.security.core.context.SecurityContextHolder");

    private record Bound(Object target, @Nullable Object authentication) {}

    private final SingletonSupplier<Supplier<@Nullable Object>> threads;

    /** The expression that reads the user, once that is known. */
    private final @Nullable SpelNode expression;

    CurrentUser(BeanFactory beans) {
        this(SingletonSupplier.of(() -> Security.threadsUser(beans)), null);
    }

    private CurrentUser(SingletonSupplier<Supplier<@Nullable Object>> threads, @Nullable SpelNode expression) {
        this.threads = threads;
        this.expression = expression;
    }

    /** Returns the same user, as one expression reads it. */
    CurrentUser readBy(SpelNode reader) {
        return new CurrentUser(threads, reader);
    }

    /** Returns what its expression reads of the user. */
    public List<UserTrait> traits() {
        return UserTrait.in(expression, this);
    }

    /** Returns a stand-in for the target, with which expressions see this user on any thread. */
    public static Object bind(Object target, @Nullable Object authentication) {
        return new Bound(unbind(target), authentication);
    }

    /** Returns the target itself, with which expressions see their thread's user. */
    public static Object unbind(Object target) {
        return target instanceof Bound bound ? bound.target : target;
    }

    /** Returns the authentication that expressions see with this target, or null if there is none. */
    public @Nullable Object authentication(Object target) {
        return target instanceof Bound bound
                ? bound.authentication
                : threads.obtain().get();
    }

    /** Without an authentication this throws, rather than let all such callers share the key {@code null}. */
    @Nullable
    Object principal(Object target) {
        Object authentication = authentication(target);
        if (authentication == null) {
            throw new StampedeException("It reads principal, and nobody is authenticated");
        }
        return Security.principal(authentication);
    }

    static @Nullable String nameOf(Object authentication) {
        return ((Principal) authentication).getName();
    }

    static Class<?> authenticationType() {
        return Security.TYPE;
    }

    /** Is loaded only if an expression mentions the user. */
    private static final class Security {
        static final Class<?> TYPE = Authentication.class;

        /** A strategy bean comes first, as it does for Spring Security's own annotations. */
        static Supplier<@Nullable Object> threadsUser(BeanFactory beans) {
            SecurityContextHolderStrategy own =
                    beans.getBeanProvider(SecurityContextHolderStrategy.class).getIfUnique();
            return () -> (own == null ? SecurityContextHolder.getContext() : own.getContext()).getAuthentication();
        }

        static @Nullable Object principal(Object authentication) {
            return ((Authentication) authentication).getPrincipal();
        }
    }
}
