package dev.stampede.redis;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.core.remote.RemoteRegion.AcquireResult;
import dev.stampede.core.remote.RemoteRegion.Lease;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Two instances of a remote tier that the subclass supplies. */
abstract class Contract {

    @RegisterExtension
    final Fleet fleet = new Fleet();

    Instance a;
    Instance b;

    abstract Instance newInstance();

    /** Drops all that the tier holds. */
    abstract void flush();

    @BeforeEach
    void join() {
        a = newInstance();
        b = newInstance();
    }

    /** Has the instances ask at once, and returns the one lease that they get between them. */
    Lease herd(List<Instance> instances, String digest) {
        List<AcquireResult> answers =
                instances.stream().map(each -> each.entries.acquire(List.of(Instance.ask(digest)))).toList().stream()
                        .map(step -> step.join().get(0))
                        .toList();
        assertThat(answers).filteredOn(AcquireResult.Busy.class::isInstance).hasSize(instances.size() - 1);
        return answers.stream()
                .filter(AcquireResult.Leased.class::isInstance)
                .map(answer -> ((AcquireResult.Leased) answer).lease())
                .findFirst()
                .orElseThrow();
    }
}
