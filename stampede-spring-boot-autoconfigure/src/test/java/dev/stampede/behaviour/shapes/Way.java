package dev.stampede.behaviour.shapes;

import dev.stampede.testing.App;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;

/**
 * One shape of call for a product's name. Cancelling the future does what that shape's caller would do to leave.
 *
 * @param blocks whether the caller holds a thread, and so leaves by an interrupt
 */
public record Way(String name, boolean blocks, BiFunction<App, Long, CompletableFuture<String>> start) {

    CompletableFuture<String> call(App app, long id) {
        return start.apply(app, id);
    }

    @Override
    public String toString() {
        return name;
    }
}
