package dev.stampede.metrics;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import brave.Tracing;
import brave.handler.MutableSpan;
import brave.handler.SpanHandler;
import brave.propagation.TraceContext;
import dev.stampede.testing.App;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import io.micrometer.tracing.brave.bridge.BraveCurrentTraceContext;
import io.micrometer.tracing.brave.bridge.BraveTracer;
import io.micrometer.tracing.handler.DefaultTracingObservationHandler;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class TracingTest {

    private final List<MutableSpan> spans = new CopyOnWriteArrayList<>();
    private final Tracing tracing = Tracing.newBuilder()
            .addSpanHandler(new SpanHandler() {
                @Override
                public boolean end(TraceContext context, MutableSpan span, Cause cause) {
                    return spans.add(span);
                }
            })
            .build();
    private final ObservationRegistry observations = ObservationRegistry.create();
    private App app;
    private Measured measured;

    @BeforeEach
    void start() {
        observations
                .observationConfig()
                .observationHandler(new DefaultTracingObservationHandler(new BraveTracer(
                        tracing.tracer(), new BraveCurrentTraceContext(tracing.currentTraceContext()))));
        app = App.with(Measured.class).bean("observations", observations).start();
        measured = app.bean(Measured.class);
    }

    @AfterEach
    void stop() {
        app.close();
        tracing.close();
    }

    @Test
    void aLoadIsASpanBetweenItsCallerAndItsQueries() {
        span("request").observe(() -> measured.run(1, () -> span("query").observe(() -> "row")));

        assertThat(spans).map(MutableSpan::name).containsExactly("query", "load measured.run", "request");
        MutableSpan load = spans.get(1);
        assertThat(spans.get(0).parentId()).isEqualTo(load.id());
        assertThat(load.parentId()).isEqualTo(spans.get(2).id());
        assertThat(load.tags())
                .containsExactlyInAnyOrderEntriesOf(Map.of("name", "measured.run", "outcome", "success"));
    }

    @Test
    void aHitMakesNoSpan() {
        measured.product(1);
        measured.product(1);

        assertThat(spans).hasSize(1);
    }

    @Test
    void anAsynchronousLoadLeavesItsThreadAtOnceAndEndsWithItsFuture() {
        CompletableFuture<String> row = new CompletableFuture<>();

        CompletableFuture<String> call = measured.later(1, () -> span("query").observe(() -> row));

        assertThat(observations.getCurrentObservation()).isNull();
        assertThat(spans).map(MutableSpan::name).containsExactly("query");
        row.complete("value");
        assertThat(call.join()).isEqualTo("value");
        assertThat(spans).map(MutableSpan::name).containsExactly("query", "load later");
        assertThat(spans.get(0).parentId()).isEqualTo(spans.get(1).id());
    }

    @Test
    void aFailedSpanHasTheTypeOfTheFailureAndNotItsMessage() {
        RuntimeException failure = new IllegalStateException("No row for alice@example.com");

        assertThatThrownBy(() -> measured.run(1, () -> {
                    throw failure;
                }))
                .isSameAs(failure);

        String error = "The load failed with java.lang.IllegalStateException";
        assertThat(spans.get(0).tags())
                .containsExactlyInAnyOrderEntriesOf(
                        Map.of("name", "measured.run", "outcome", "failure", "error", error));
        assertThat(spans.get(0).error()).hasMessage(error).hasNoCause();
    }

    private Observation span(String name) {
        return Observation.createNotStarted(name, observations);
    }
}
