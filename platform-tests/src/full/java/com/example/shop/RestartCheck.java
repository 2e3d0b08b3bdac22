package com.example.shop;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import org.springframework.context.ApplicationContext;
import org.springframework.stereotype.Component;

/** After a DevTools restart a value from Redis has the new classes, and the old threads are gone. */
@Component("restart")
record RestartCheck(ApplicationContext context, Products products) implements Check {

    /** System properties are what outlives the class loader. */
    private static final String LOADER = "shop.loader";

    private static final String THREADS = "shop.threads";

    @Override
    public void run() throws Exception {
        RedisCheck.awaitRedis(context);
        Product product = products.product(60);
        if (System.getProperties().containsKey(LOADER)) {
            afterRestart(product);
        } else {
            restart();
        }
    }

    private void restart() throws Exception {
        Check.equal("loads before the restart", 1, ProductRepository.takeLoads());
        context.getBean(ShapesCheck.class).run(); // Leaves workers in the pool.
        System.getProperties().put(LOADER, Product.class.getClassLoader());
        System.getProperties().put(THREADS, Application.libraryThreads());
        Files.writeString(Path.of("target/classes/change.txt"), Long.toString(System.nanoTime()));
        new CountDownLatch(1).await(); // The next generation ends the JVM.
    }

    private void afterRestart(Product product) throws Exception {
        Check.equal(
                "the old class loader",
                false,
                product.getClass().getClassLoader() == System.getProperties().get(LOADER));
        Check.equal("loads after the restart", 0, ProductRepository.takeLoads());
        Check.equal("tags", List.of("new"), product.getTags());
        List<?> old = (List<?>) System.getProperties().get(THREADS);
        Check.equal("there were threads", false, old.isEmpty());
        Check.eventually(
                "old threads",
                List.of(),
                () -> Application.libraryThreads().stream()
                        .filter(old::contains)
                        .toList());
    }
}
