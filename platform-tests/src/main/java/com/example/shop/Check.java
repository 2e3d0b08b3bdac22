package com.example.shop;

import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;

/** A check that runs inside the packaged application, where there is no test framework. */
interface Check {

    void run() throws Exception;

    static void equal(String what, Object expected, Object actual) {
        if (!Objects.equals(expected, actual)) {
            throw new AssertionError(what + ": expected " + expected + " but was " + actual);
        }
    }

    static void eventually(String what, Object expected, Callable<?> actual) throws Exception {
        long start = System.nanoTime();
        while (!expected.equals(actual.call())) {
            if (System.nanoTime() - start > TimeUnit.SECONDS.toNanos(25)) {
                equal(what, expected, actual.call());
            }
            Thread.sleep(10);
        }
    }
}
