package com.example.peer;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;

import dev.stampede.Coalesced;
import dev.stampede.CoalescedEvict;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import org.springframework.stereotype.Service;

/** The database is the working directory: a file for each price, and one with a line for each of its loads. */
@Service
public class Prices {

    public record Price(String id, int cents) {}

    @Coalesced(name = "prices", ttl = "1h", tags = "'price:' + #id")
    public Price price(String id) {
        write(id + ".loads", "load\n", CREATE, APPEND);
        try {
            return new Price(id, Integer.parseInt(Files.readString(Path.of(id)).strip()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @CoalescedEvict(name = "prices", key = "#id")
    public String change(String id, String cents) {
        write(id, cents);
        return cents;
    }

    @CoalescedEvict(name = "prices", allEntries = true)
    public String changeAndEvictAll(String id, String cents) {
        write(id, cents);
        return cents;
    }

    @CoalescedEvict(tags = "'price:' + #id")
    public String changeByTag(String id, String cents) {
        write(id, cents);
        return cents;
    }

    /** Answers, and then never gets to its eviction. */
    @CoalescedEvict(name = "prices", key = "#id")
    public String changeAndHang(String id, String cents) {
        write(id, cents);
        System.out.println(cents);
        return new CompletableFuture<String>().join();
    }

    private static void write(String file, String text, OpenOption... options) {
        try {
            Files.writeString(Path.of(file), text, options);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
