package dev.stampede.behaviour.shapes;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.testing.App;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;

/** Holds each query open until the test answers it with a name, with null or with a failure. */
public final class Database {

    private final Map<Long, List<CompletableFuture<String>>> queries = new ConcurrentHashMap<>();

    public CompletableFuture<String> query(long id) {
        CompletableFuture<String> query = new CompletableFuture<>();
        queries(id).add(query);
        return query;
    }

    /** Waits for a query's answer, and throws its failure as it is. */
    String read(long id) {
        try {
            return query(id).get();
        } catch (ExecutionException e) {
            throw Database.<RuntimeException>unchanged(e.getCause());
        } catch (InterruptedException e) {
            throw Database.<RuntimeException>unchanged(e);
        }
    }

    /** Waits until an id has had so many queries, and returns the last of them. */
    public CompletableFuture<String> load(long id, int number) {
        App.eventually(() -> assertThat(loads(id)).as("loads").isGreaterThanOrEqualTo(number));
        return queries(id).get(number - 1);
    }

    public int loads(long id) {
        return queries(id).size();
    }

    /** Fails the queries that are still open. */
    void disconnect() {
        queries.values().forEach(all -> all.forEach(query -> query.completeExceptionally(new IllegalStateException())));
    }

    private List<CompletableFuture<String>> queries(long id) {
        return queries.computeIfAbsent(id, key -> new CopyOnWriteArrayList<>());
    }

    @SuppressWarnings("unchecked")
    private static <T extends Throwable> RuntimeException unchanged(Throwable failure) throws T {
        throw (T) failure;
    }
}
