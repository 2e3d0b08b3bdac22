package dev.stampede.aop;

import dev.stampede.KeyScope;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.beans.factory.ListableBeanFactory;

/** The application's {@link KeyScope}. It is fetched on first use, since it may depend on a coalesced bean. */
final class Scope {

    final boolean exists;
    private final ListableBeanFactory beans;
    private volatile @Nullable KeyScope scope;

    Scope(ListableBeanFactory beans) {
        this.beans = beans;
        exists = BeanFactoryUtils.beanNamesForTypeIncludingAncestors(beans, KeyScope.class, true, false).length > 0;
    }

    /** Returns the scope of the current call; only where one {@link #exists}. */
    @Nullable
    Object current() {
        return bean().current();
    }

    KeyScope bean() {
        KeyScope known = scope;
        if (known == null) {
            known = beans.getBean(KeyScope.class);
            scope = known;
        }
        return known;
    }
}
