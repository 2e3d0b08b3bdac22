package dev.stampede.autoconfigure;

import dev.stampede.adapter.PersistenceUnits;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Role;

/** Tells the cache which classes are entities, and which persistence unit their lazy parts load from. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnClass(name = {"jakarta.persistence.EntityManagerFactory", "org.springframework.orm.jpa.EntityManagerHolder"})
final class HibernateConfiguration {

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static PersistenceUnits stampedePersistenceUnits() {
        return new PersistenceUnits();
    }
}
