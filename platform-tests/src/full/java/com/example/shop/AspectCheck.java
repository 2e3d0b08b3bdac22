package com.example.shop;

import java.util.concurrent.atomic.AtomicInteger;
import org.aspectj.lang.ProceedingJoinPoint;
import org.aspectj.lang.annotation.Around;
import org.aspectj.lang.annotation.Aspect;
import org.springframework.stereotype.Component;

/** The application's own unordered aspect runs for every caller. */
@Component("aspect")
record AspectCheck(Products products) implements Check {

    private static final AtomicInteger CALLS = new AtomicInteger();

    @Override
    public void run() throws Exception {
        CALLS.set(0);
        Herd.call(20, Thread::new, caller -> products.product(30));
        Check.equal("loads", 1, ProductRepository.takeLoads());
        Check.equal("calls that the aspect saw", 20, CALLS.get());
    }

    @Aspect
    @Component
    public static class Audit {

        @Around("execution(* com.example.shop.Products.product(..))")
        public Object count(ProceedingJoinPoint call) throws Throwable {
            CALLS.incrementAndGet();
            return call.proceed();
        }
    }
}
