package dev.stampede.metrics;

import dev.stampede.core.Engine;
import dev.stampede.core.EntryReport;
import dev.stampede.core.NamedCache;
import dev.stampede.core.Region;
import dev.stampede.core.monitoring.CallOutcome;
import dev.stampede.core.monitoring.Counts;
import dev.stampede.core.monitoring.Mismatches;
import dev.stampede.core.monitoring.MissReason;
import dev.stampede.core.store.Policy;
import dev.stampede.redis.RedisTier;
import dev.stampede.redis.transport.RedisStatus;
import dev.stampede.spring.settings.Amounts;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.actuate.endpoint.OperationResponseBody;
import org.springframework.util.ReflectionUtils;

/** What the endpoint shows of an engine. It holds no key and no value. */
public record Report(RedisStatus redis, Memory memory, Map<String, Name> names) implements OperationResponseBody {

    private static final RedisStatus DISABLED = new RedisStatus("disabled", 0, 0, 0, 0, 0, 0);

    static Report of(Engine engine) {
        Map<String, Name> names = new LinkedHashMap<>();
        engine.caches().forEach(cache -> names.put(cache.name(), Name.of(cache)));
        return new Report(
                engine.tier() instanceof RedisTier redis ? redis.status() : DISABLED,
                new Memory(engine.memory().used(), engine.memory().limit()),
                names);
    }

    /** The estimated bytes of the entries of all names, and the most that they may take. */
    public record Memory(long used, long limit) {}

    /** A hit that was not what its method returns. Its age and time are in ISO 8601. */
    public record Mismatch(String method, String path, String age, String time) {

        static Mismatch of(Mismatches.Mismatch found) {
            return new Mismatch(
                    found.method(),
                    found.path(),
                    found.age().toString(),
                    found.time().toString());
        }
    }

    /** One name. Its maximum memory is in bytes, and its latest mismatch comes first. */
    public record Name(
            long maxMemory, int maxConcurrentLoads, List<Method> methods, Tally counts, List<Mismatch> mismatches)
            implements OperationResponseBody {

        static Name of(NamedCache cache) {
            return new Name(
                    cache.limits().maxMemory(),
                    cache.limits().maxConcurrentLoads(),
                    cache.regions().stream().map(Method::of).toList(),
                    Tally.of(cache),
                    cache.counts().verifications().latest().stream()
                            .map(Mismatch::of)
                            .toList());
        }
    }

    /**
     * A method or a handle.
     *
     * @param settings those in force, with durations in ISO 8601
     * @param notices why it does less than it declares
     */
    public record Method(String method, Map<String, Object> settings, List<String> notices) {

        static Method of(Region region) {
            List<String> notices = new ArrayList<>(region.warnings().reasons());
            if (!region.policy().stores()) {
                notices.add("shares running calls only, because it has no ttl");
            }
            return new Method(region.owner().label(), settings(region.policy()), notices);
        }

        private static Map<String, Object> settings(Policy policy) {
            Map<String, Object> settings = new LinkedHashMap<>();
            for (RecordComponent setting : Policy.class.getRecordComponents()) {
                settings.put(setting.getName(), describe(ReflectionUtils.invokeMethod(setting.getAccessor(), policy)));
            }
            settings.put("emptyTtl", describe(policy.emptyTtl() == null ? policy.ttl() : policy.emptyTtl()));
            return settings;
        }

        private static Object describe(@Nullable Object setting) {
            if (setting instanceof List<?> types) {
                return types.stream().map(type -> ((Class<?>) type).getName()).toList();
            } else if (setting instanceof Policy.Jitter jitter && jitter.share() == 0) {
                return jitter.fixed().toString();
            } else if (setting instanceof Record share) {
                return Amounts.print(share);
            }
            return setting instanceof Boolean ? setting : Objects.toString(setting, "from the result");
        }
    }

    /** The entries that this instance has for one key: one for each method, and for each variant of the key. */
    public record Entries(List<EntryReport> entries) implements OperationResponseBody {}

    /**
     * The counts of a name, which are those of its meters.
     *
     * @param calls by result, from any tier
     * @param misses the misses and bypasses, by the reasons that have occurred
     */
    public record Tally(
            Map<String, Long> calls,
            Map<String, Long> misses,
            long evictions,
            long timeouts,
            long flights,
            long waiters,
            long entries,
            long memory) {

        static Tally of(NamedCache cache) {
            cache.sweep();
            Counts counts = cache.counts();
            Map<String, Long> calls = new LinkedHashMap<>();
            for (CallOutcome result : CallOutcome.values()) {
                calls.merge(result.result(), counts.calls(result), Long::sum);
            }
            Map<String, Long> misses = new LinkedHashMap<>();
            for (MissReason reason : MissReason.values()) {
                if (counts.misses(reason) > 0) {
                    misses.put(reason.tag(), counts.misses(reason));
                }
            }
            return new Tally(
                    calls,
                    misses,
                    counts.evictions(),
                    counts.timeouts(),
                    counts.flights(),
                    counts.waiters(),
                    cache.size(),
                    cache.memory());
        }
    }
}
