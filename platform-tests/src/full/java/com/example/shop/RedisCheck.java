package com.example.shop;

import io.micrometer.core.instrument.MeterRegistry;
import java.util.List;
import org.springframework.boot.ApplicationArguments;
import org.springframework.boot.SpringApplication;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.stereotype.Component;

/** Two instances share loads, values and evictions. */
@Component("redis")
record RedisCheck(ApplicationContext context, ApplicationArguments arguments) implements Check {

    @Override
    public void run() throws Exception {
        try (ConfigurableApplicationContext other =
                SpringApplication.run(Application.class, arguments.getSourceArgs())) {
            awaitRedis(context);
            awaitRedis(other);
            List<Products> instances = List.of(context.getBean(Products.class), other.getBean(Products.class));
            Herd.call(40, Thread::new, caller -> instances.get(caller % 2).product(50));
            Check.equal("loads on two instances", 1, ProductRepository.takeLoads());

            instances.get(0).save(new Product(50, "sale"));
            Check.eventually(
                    "the other's tags",
                    List.of("sale"),
                    () -> instances.get(1).product(50).getTags());
            Check.equal(
                    "tags from Redis",
                    List.of("sale"),
                    instances.get(0).product(50).getTags());
            Check.equal("loads after saving", 1, ProductRepository.takeLoads());
        }
    }

    static void awaitRedis(ApplicationContext context) throws Exception {
        Check.eventually(
                "Redis is up",
                1.0,
                context.getBean(MeterRegistry.class).get("stampede.redis.up").gauge()::value);
    }
}
