package com.example.peer;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.stampede.KeyScope;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.function.Supplier;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;

/** One instance of a shop. It answers each line of its input, such as {@code price tea}, with one line. */
@SpringBootApplication
public class Peer {

    private static volatile String tenant = "acme";

    @Bean
    KeyScope tenant() {
        return () -> tenant;
    }

    public static void main(String[] arguments) {
        try (var context = SpringApplication.run(Peer.class, arguments)) {
            Prices prices = context.getBean(Prices.class);
            Pages pages = context.getBean(Pages.class);
            new BufferedReader(new InputStreamReader(System.in, UTF_8))
                    .lines()
                    .forEach(line -> System.out.println(answer(line.split(" "), prices, pages)));
        }
    }

    private static Object answer(String[] words, Prices prices, Pages pages) {
        return switch (words[0]) {
            case "price" -> prices.price(words[1]).cents();
            case "page" -> pages.page(words[1]);
            case "change" -> prices.change(words[1], words[2]);
            case "changeAll" -> prices.changeAndEvictAll(words[1], words[2]);
            case "changeByTag" -> prices.changeByTag(words[1], words[2]);
            case "changeByTagWithoutTenant" -> withoutTenant(() -> prices.changeByTag(words[1], words[2]));
            case "changeAndHang" -> prices.changeAndHang(words[1], words[2]);
            default -> throw new IllegalArgumentException("Unknown command " + words[0]);
        };
    }

    private static Object withoutTenant(Supplier<Object> call) {
        String before = tenant;
        tenant = null;
        try {
            return call.get();
        } finally {
            tenant = before;
        }
    }
}
