package dev.stampede.redis;

import dev.stampede.TimeSource;
import dev.stampede.core.invalidation.Eviction;
import dev.stampede.core.remote.LogPage;
import dev.stampede.core.remote.LogView;
import dev.stampede.core.remote.PendingRecord;
import dev.stampede.core.remote.RemoteRegion;
import dev.stampede.core.remote.RemoteTier;
import dev.stampede.core.time.Scheduler;
import dev.stampede.redis.transport.Command;
import dev.stampede.redis.transport.RedisStatus;
import dev.stampede.redis.transport.RedisTransport;
import dev.stampede.redis.transport.Reply;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The remote tier on Redis: standalone, behind Sentinel or as a Cluster. */
public final class RedisTier implements RemoteTier {

    private final RedisTransport client;
    private final RedisSettings settings;
    private final TimeSource time;
    private final Scheduler scheduler;
    private final Namespace namespace;
    private final RedisLog log;
    private final Map<String, Generation> generations = new ConcurrentHashMap<>();
    private final List<Leases> leases = new CopyOnWriteArrayList<>();

    private volatile @Nullable Listener listener;
    private boolean started;

    /** Creates a tier that is down until it is started. The time source is the one that deadlines are given in. */
    public RedisTier(RedisTransport client, RedisSettings settings, TimeSource time, Scheduler scheduler) {
        this.client = client;
        this.settings = settings;
        this.time = time;
        this.scheduler = scheduler;
        namespace = new Namespace(settings.namespace(), client.database());
        log = new RedisLog(client, namespace, settings.logSize(), scheduler);
    }

    /**
     * Connects and subscribes in the background, and keeps trying for as long as it takes. Waits two seconds at most
     * for the first attempt, and never throws. May follow {@link #stop}.
     */
    @Override
    public synchronized void start() {
        if (!started) {
            started = true;
            namespace.renewIdentity();
            client.start(
                    namespace.channel(),
                    message -> tell(heard -> Messages.deliver(message, namespace.instance(), heard)),
                    Scripts.ALL,
                    () -> tell(Listener::connected));
        }
    }

    /** Frees the leases that are held, and gives the requests under way a second to end. Afterwards the tier is down. */
    @Override
    public synchronized void stop() {
        started = false;
        client.stop(() -> leases.forEach(Leases::abandonAll));
    }

    public RedisStatus status() {
        return client.status();
    }

    /** Returns the number of leases that have been given and not yet completed or released. */
    public int leases() {
        return leases.stream().mapToInt(Leases::size).sum();
    }

    @Override
    public long logTimeout() {
        return client.isUp(namespace.logKey()) ? settings.timeout().toNanos() : 0;
    }

    @Override
    public Duration recheck() {
        return settings.recheck();
    }

    @Override
    public int logCapacity() {
        return settings.logSize();
    }

    @Override
    public boolean logSharesFateOfValues() {
        return client.hasOneMaster();
    }

    @Override
    public boolean isUp() {
        return client.isUp();
    }

    @Override
    public long errors() {
        return status().errors();
    }

    @Override
    public void listen(Listener listener) {
        this.listener = listener;
    }

    @Override
    public PendingRecord pendingRecord() {
        return new RedisPendingRecord(client, namespace, settings.lease().dividedBy(2));
    }

    @Override
    public RemoteRegion open(Source source) {
        Generation generation = generation(source.name());
        ValueFields values = new ValueFields(source, settings);
        HashCommands commands = new HashCommands(namespace, values.id(), source, settings.lease());
        Leases held = new Leases(client, scheduler, generation, commands, source.timeout());
        leases.add(held);
        PlainReads plainReads = new PlainReads(values, time, scheduler);
        return new RedisRegion(client, namespace, generation, commands, held, values, plainReads, time, scheduler);
    }

    @Override
    public CompletableFuture<Evicted> evict(
            Collection<Eviction> toDelete, Collection<Eviction> toAppend, long after, Urgency urgency) {
        List<Eviction> deleting = toDelete.stream().filter(Eviction::deletes).toList();
        List<List<Eviction>> runs = Messages.runs(toAppend);
        List<Command> commands = new ArrayList<>(deleting.size() + runs.size());
        deleting.forEach(eviction -> commands.add(deleteCommand(eviction)));
        runs.forEach(run -> commands.add(log.append(run, after)));
        var sent = urgency == Urgency.CALLER ? client.send(commands) : client.sendPatiently(commands);
        return sent.thenApply(replies -> {
            Iterator<Reply> next = replies.iterator();
            Evicted evicted = new Evicted(new ArrayList<>(0), new ArrayList<>(runs.size()));
            for (Eviction eviction : deleting) {
                if (next.next().failed()) {
                    evicted.undeleted().add(eviction);
                }
            }
            for (List<Eviction> run : runs) {
                LogPage records = log.appended(run, next.next());
                if (records != null) {
                    evicted.records().add(records);
                }
            }
            return evicted;
        });
    }

    @Override
    public void announce(Collection<Eviction> evictions) {
        client.offer(Messages.runs(evictions).stream()
                .map(run -> Messages.announcement(run, namespace.instance()))
                .map(message -> Command.of("PUBLISH", namespace.channel(), message))
                .toList());
    }

    @Override
    public CompletableFuture<@Nullable LogView> read(long sequence, int limit) {
        return log.read(sequence, limit).exceptionally(failure -> {
            client.unreadable(failure);
            return null;
        });
    }

    @Override
    public CompletableFuture<OptionalLong> nextPosition() {
        return log.nextPosition().exceptionally(failure -> {
            client.unreadable(failure);
            return OptionalLong.empty();
        });
    }

    /** Deletes a key's hash or a name's generation. */
    private Command deleteCommand(Eviction eviction) {
        if (eviction.kind() == Eviction.Kind.NAME) {
            return generation(eviction.name()).delete();
        }
        return Command.of("DEL", Namespace.hashKey(namespace.generationKey(eviction.name()), eviction.digest()));
    }

    private Generation generation(String name) {
        return generations.computeIfAbsent(name, key -> new Generation(namespace, namespace.generationKey(name)));
    }

    private void tell(Consumer<Listener> news) {
        Listener current = listener;
        if (current != null) {
            news.accept(current);
        }
    }
}
