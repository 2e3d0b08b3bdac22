package dev.stampede.autoconfigure;

import dev.stampede.adapter.PersistenceUnits;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Role;

/** Lets the lazy parts of cached entities find their caller's persistence context. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnClass(name = {"org.hibernate.Hibernate", "org.springframework.orm.jpa.EntityManagerHolder"})
final class HibernateConfiguration {

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static PersistenceUnits stampedePersistenceUnits() {
        return new PersistenceUnits();
    }
}
