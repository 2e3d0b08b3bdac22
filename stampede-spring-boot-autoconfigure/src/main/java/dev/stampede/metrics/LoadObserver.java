package dev.stampede.metrics;

import dev.stampede.StampedeException;
import dev.stampede.core.monitoring.MissReason;
import dev.stampede.core.monitoring.Observer;
import io.micrometer.common.KeyValue;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Times the loads and waits of one name, and puts an observation around each load. */
final class LoadObserver implements Observer {

    static final String OBSERVATION = "stampede.load";

    /** One for each registry. */
    final List<Timers> timers = new CopyOnWriteArrayList<>();

    /** One for each registry. Each registers the counter of a reason, which does nothing if it exists. */
    final List<Consumer<MissReason>> missCounters = new CopyOnWriteArrayList<>();

    private final KeyValue name;
    private final String spanName;
    private final Supplier<ObservationRegistry> observations;

    LoadObserver(String name, Supplier<ObservationRegistry> observations) {
        this.name = KeyValue.of("name", name);
        this.observations = observations;
        spanName = "load " + name;
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // The engine needs the load's own future, to cancel it.
    public CompletableFuture<?> load(Supplier<CompletableFuture<?>> load) {
        Observation observation = Observation.createNotStarted(OBSERVATION, observations.get())
                .contextualName(spanName)
                .lowCardinalityKeyValue(name)
                .start();
        long start = System.nanoTime();
        CompletableFuture<?> running = observation.scoped(load);
        running.whenComplete((value, failure) -> ended(observation, failure, System.nanoTime() - start));
        return running;
    }

    @Override
    public void waited(long nanos) {
        timers.forEach(each -> each.waited(nanos));
    }

    @Override
    public void firstMiss(MissReason reason) {
        missCounters.forEach(register -> register.accept(reason));
    }

    private void ended(Observation observation, @Nullable Throwable failure, long nanos) {
        LoadOutcome outcome = LoadOutcome.of(failure);
        timers.forEach(each -> each.loaded(outcome, nanos));
        observation.lowCardinalityKeyValue("outcome", outcome.tag());
        if (failure != null && outcome == LoadOutcome.FAILURE && !observation.isNoop()) {
            // A tracer would record the failure's message, which may hold arguments.
            observation.error(new StampedeException(
                    "The load failed with " + failure.getClass().getName()));
        }
        observation.stop();
    }
}
