package dev.stampede.spring.context;

import dev.stampede.KeyScope;
import dev.stampede.core.Trait;
import dev.stampede.spring.settings.SetupException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.NoUniqueBeanDefinitionException;
import org.springframework.util.function.SingletonSupplier;

/** The application's {@link KeyScope}. It is fetched on first use, since it may depend on a coalesced bean. */
public final class KeyScopeSource implements Trait {

    public final boolean exists;
    private final ListableBeanFactory beans;
    private final SingletonSupplier<KeyScope> bean = SingletonSupplier.of(this::fetch);
    private volatile @Nullable Object example;

    public KeyScopeSource(ListableBeanFactory beans) {
        this.beans = beans;
        exists = beanNames().length > 0;
    }

    /** Fails if there is more than one, or one that showed its type too late to be part of the keys. */
    public void check() {
        String[] found = beanNames();
        if (exists) {
            bean.obtain();
        } else if (found.length > 0) {
            throw new SetupException(
                    "The bean '" + found[0]
                            + "' is a KeyScope, but its declaration does not say so, and keys have been made without it.",
                    "Give its @Bean method a return type that is or extends KeyScope.");
        }
    }

    private String[] beanNames() {
        return BeanFactoryUtils.beanNamesForTypeIncludingAncestors(beans, KeyScope.class, true, false);
    }

    /** Returns the scope of the current call; only where one {@link #exists}. */
    public @Nullable Object current() {
        Object current = bean.obtain().current();
        if (example == null) {
            example = current;
        }
        return current;
    }

    /** Returns the first scope that a call has had, which shows the type of them all. */
    public @Nullable Object example() {
        return example;
    }

    @Override
    public String name() {
        return "scope";
    }

    private KeyScope fetch() {
        try {
            return beans.getBean(KeyScope.class);
        } catch (NoUniqueBeanDefinitionException e) {
            throw new SetupException(
                    "The beans " + List.of(beanNames()) + " are each a KeyScope, and Stampede uses only one.",
                    "Merge them into one that returns all the parts, such as List.of(tenant, region). If one of them"
                            + " already tells all callers apart, mark it @Primary.");
        }
    }
}
