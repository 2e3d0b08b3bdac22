package dev.stampede.spring.transaction;

import java.util.ArrayList;
import java.util.List;
import org.springframework.transaction.ConfigurableTransactionManager;
import org.springframework.transaction.TransactionExecutionListener;

/** Hears one transaction manager begin and end its transactions. Two that are equal would do the same work. */
interface ManagerListener extends TransactionExecutionListener {

    ConfigurableTransactionManager manager();

    /** Adds this to its manager's listeners, unless it is there already. */
    default void register() {
        // The application's own collection may be immutable.
        List<TransactionExecutionListener> listeners = new ArrayList<>(manager().getTransactionExecutionListeners());
        if (!listeners.contains(this)) {
            listeners.add(this);
            manager().setTransactionExecutionListeners(listeners);
        }
    }
}
