package com.example.shop;

import org.springframework.cache.Cache;
import org.springframework.cloud.loadbalancer.cache.LoadBalancerCacheManager;
import org.springframework.cloud.loadbalancer.core.CachingServiceInstanceListSupplier;
import org.springframework.context.ApplicationContext;
import org.springframework.stereotype.Component;

/** Spring Cloud LoadBalancer keeps its own manager, whose values are not copied. */
@Component("loadBalancer")
record LoadBalancerCheck(ApplicationContext context) implements Check {

    @Override
    public void run() {
        Cache cache = context.getBean(LoadBalancerCacheManager.class)
                .getCache(CachingServiceInstanceListSupplier.SERVICE_INSTANCE_CACHE_NAME);
        Object instances = new Object();
        cache.put("service", instances);
        Check.equal("the cached instances", instances, cache.get("service").get());
    }
}
