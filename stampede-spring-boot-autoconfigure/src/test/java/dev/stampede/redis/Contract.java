package dev.stampede.redis;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.core.SharedEntries.Answer;
import dev.stampede.core.SharedEntries.Lease;
import dev.stampede.testing.RedisEndpoint;
import dev.stampede.testing.RedisServer;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Two instances on a Redis that the subclass supplies. */
abstract class Contract {

    @RegisterExtension
    final Fleet fleet = new Fleet();

    Instance a;
    Instance b;

    abstract RedisEndpoint redis();

    abstract List<RedisServer> masters();

    @BeforeEach
    void join() {
        a = fleet.join(redis());
        b = fleet.join(redis());
    }

    /** Sends a command, whose second word is a key that exists, to the master that has the key. */
    Object command(String... words) {
        return masters().stream()
                .filter(master -> !master.strings("KEYS", words[1]).isEmpty())
                .findFirst()
                .orElseThrow()
                .command(words);
    }

    List<String> keys(RedisServer master) {
        return master.strings("KEYS", "stampede:" + fleet.namespace + "*");
    }

    /** Has the instances ask at once, and returns the one lease that they get between them. */
    Lease herd(List<Instance> instances, String digest) {
        List<Answer> answers =
                instances.stream().map(each -> each.entries.acquire(List.of(Instance.ask(digest)))).toList().stream()
                        .map(step -> step.join().get(0))
                        .toList();
        assertThat(answers).filteredOn(Answer.Busy.class::isInstance).hasSize(instances.size() - 1);
        return answers.stream()
                .filter(Answer.Leased.class::isInstance)
                .map(answer -> ((Answer.Leased) answer).lease())
                .findFirst()
                .orElseThrow();
    }
}
