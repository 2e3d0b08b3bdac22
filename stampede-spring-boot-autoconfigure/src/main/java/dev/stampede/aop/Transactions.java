package dev.stampede.aop;

import dev.stampede.core.Transaction;
import java.lang.reflect.Method;
import org.aopalliance.aop.Advice;
import org.jspecify.annotations.Nullable;

/** The door to Spring's transactions, which an application need not have. */
final class Transactions {

    static final boolean PRESENT = Classpath.has("org.springframework.transaction.TransactionExecutionListener");

    /** How a piece of advice relates a method to its caller's transaction. */
    enum Role {
        NONE,
        JOINS,
        LEAVES
    }

    private Transactions() {}

    /** Returns the transaction that is bound to this thread. */
    static @Nullable Transaction current() {
        return PRESENT ? ThreadTransactions.current() : null;
    }

    /** Makes a transaction manager tell when its transactions begin. Other beans are left alone. */
    static void watch(@Nullable Object bean) {
        if (PRESENT) {
            TransactionStarts.watch(bean);
        }
    }

    static Role role(Advice advice, Method method, Class<?> targetClass) {
        return PRESENT ? ThreadTransactions.role(advice, method, targetClass) : Role.NONE;
    }
}
