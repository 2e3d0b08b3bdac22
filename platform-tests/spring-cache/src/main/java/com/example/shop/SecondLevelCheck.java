package com.example.shop;

import jakarta.persistence.Cacheable;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManagerFactory;
import jakarta.persistence.Id;
import javax.cache.CacheManager;
import org.hibernate.SessionFactory;
import org.hibernate.annotations.Cache;
import org.hibernate.annotations.CacheConcurrencyStrategy;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.hibernate.autoconfigure.HibernatePropertiesCustomizer;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.stereotype.Component;

/** Hibernate's second-level cache works on JCache. */
@Component("secondLevel")
record SecondLevelCheck(EntityManagerFactory factory) implements Check {

    @Entity(name = "Country")
    @Cacheable
    @Cache(usage = CacheConcurrencyStrategy.READ_WRITE, region = "countries")
    static class Country {

        @Id
        String code = "de";
    }

    /** This is how Spring Boot's manual has Hibernate share the application's JCache manager. */
    @Configuration(proxyBeanMethods = false)
    @ConditionalOnProperty(name = "shop.share-jcache", matchIfMissing = true)
    static class SharedManager {

        @Bean
        HibernatePropertiesCustomizer secondLevelCache(CacheManager manager) {
            return properties -> properties.put("hibernate.javax.cache.cache_manager", manager);
        }
    }

    @Override
    public void run() {
        SessionFactory sessions = factory.unwrap(SessionFactory.class);
        sessions.inTransaction(session -> session.persist(new Country()));
        sessions.inTransaction(session -> session.find(Country.class, "de"));
        Check.equal("second-level hits", 1L, sessions.getStatistics().getSecondLevelCacheHitCount());
    }
}
