package dev.stampede.benchmarks;

/** A small immutable value. */
public record Product(long id, String name, long cents) {

    static Product of(long id) {
        return new Product(id, "Steel bottle", 1999);
    }
}
