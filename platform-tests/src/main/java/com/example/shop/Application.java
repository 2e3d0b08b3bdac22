package com.example.shop;

import java.util.List;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.ConfigurableApplicationContext;

/** Starts, runs the {@link Check} beans that {@code --checks} names, and exits with 0 if all have passed. */
@SpringBootApplication
public class Application {

    public static void main(String[] arguments) {
        ConfigurableApplicationContext context = SpringApplication.run(Application.class, arguments);
        try {
            for (String name : context.getEnvironment().getRequiredProperty("checks", String[].class)) {
                context.getBean(name, Check.class).run();
            }
            context.close();
            Check.eventually("threads after closing", List.of(), Application::libraryThreads);
            System.out.println("All checks passed");
            System.exit(0);
        } catch (Exception | Error e) {
            e.printStackTrace();
            System.exit(1);
        }
    }

    static List<Thread> libraryThreads() {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().startsWith("stampede"))
                .toList();
    }
}
