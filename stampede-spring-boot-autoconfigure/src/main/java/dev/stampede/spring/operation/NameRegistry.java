package dev.stampede.spring.operation;

import dev.stampede.core.NamedCache;
import dev.stampede.core.Region;
import dev.stampede.core.invalidation.Eviction;
import dev.stampede.core.monitoring.Warnings;
import dev.stampede.core.store.Policy;
import dev.stampede.spring.context.CallServices;
import dev.stampede.spring.expression.KeyType;
import dev.stampede.spring.settings.Declared;
import dev.stampede.spring.settings.Settings;
import dev.stampede.spring.settings.SetupException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The names that this application reads or evicts. */
public final class NameRegistry {

    /** Where the readers of names come from, beside the beans that exist already. */
    public interface Readers {

        /** Adds the readers that the declared types of all beans show. */
        void addDeclared();

        /** Creates the lazy beans whose declared types could hide a reader. This is the last resort before an error. */
        void addHidden();

        /** Adds Spring's cache of a name. */
        void addSpringCache(String name);

        /** Returns whether a reader of the application's may be missing, in a test or with Spring's caches off. */
        boolean mayBeMissing();
    }

    public final CallServices services;
    public final Settings settings;
    private final Map<String, EvictionTarget> names = new ConcurrentHashMap<>();
    private final EvictionTarget tags;
    private final Readers readers;
    private volatile boolean started;

    /** Those of the parent context, which this one may evict. */
    private final @Nullable NameRegistry parent;

    public NameRegistry(CallServices services, Settings settings, Readers readers, @Nullable NameRegistry parent) {
        this.parent = parent;
        this.services = services;
        this.settings = settings;
        this.readers = readers;
        tags = new EvictionTarget(Eviction.TAGS, services.engine(), services.scope(), true);
        settings.names().stream().filter(settings::isEvictOnly).forEach(this::open);
    }

    /** Adds a reader of a name. */
    public ReadOperation add(
            String name, Region.Owner owner, Declared declared, ReadOperation.Rules rules, KeyType keys) {
        if (name.isBlank() || !name.equals(name.strip()) || name.chars().anyMatch(Character::isISOControl)) {
            throw SetupException.invalid(
                    "name",
                    name,
                    "which is blank, has a space at one end or holds a control character",
                    "Use a name such as \"products\".");
        }
        if (settings.isEvictOnly(name)) {
            throw new SetupException(
                    "It reads '" + name + "', which is configured as evict-only.",
                    "Remove stampede.caches." + name + ".evict-only: a name that is read here can be evicted anyway.");
        }
        if (parent != null && parent.find(name) != null) {
            throw new SetupException(
                    "It reads '" + name
                            + "', as the parent context does, and an eviction would reach only one of them.",
                    "Keep the bean in one context, or give this method another name.");
        }
        Policy policy = settings.policy(name, declared);
        boolean scoped = settings.isScoped(name, declared) && services.scope().exists;
        EvictionTarget opened = open(name);
        Region region = cache(name).add(owner, policy);
        opened.addReader(region, keys, scoped);
        boolean enabled = settings.isEnabled(name);
        if (!enabled) {
            region.warnings().note(Warnings.Kind.DISABLED, "disabled in the configuration");
        }
        ReadOperation.Rules inForce = policy.ttl() == null ? rules : rules.withoutLifetime();
        return new ReadOperation(region, inForce, enabled, scoped ? services.scope() : null);
    }

    /**
     * Returns a name that is read here or evict-only; throws {@link IllegalArgumentException} for any other. While
     * Stampede is the {@code CacheManager}, another instance may have made any name at run time.
     */
    public EvictionTarget require(String name) {
        addSpringCacheIfUnknown(name);
        EvictionTarget found = search(name);
        if (found == null) {
            throw new IllegalArgumentException(unknown(name));
        }
        return found;
    }

    /** Returns the name that an annotation evicts keys of this shape from, or all entries. */
    public EvictionTarget evictedBy(String place, String name, @Nullable KeyType keys) {
        if (settings.hasSection(name) && !settings.isEvictOnly(name)) {
            addSpringCacheIfUnknown(name);
        }
        // An environment variable cannot spell every name, so the annotation's spelling counts.
        EvictionTarget found = settings.isEvictOnly(name) ? open(name) : search(name);
        if (found == null) {
            throw unknownName(name).at(place);
        }
        String misfit = keys == null ? null : addEvictor(found, keys);
        if (misfit != null) {
            throw new SetupException(
                            misfit, "Give the evictor the reader's key, such as key = \"#id\", or allEntries = true.")
                    .at(place);
        }
        return found;
    }

    /** Returns why an evictor's key neither is a reader's nor begins one, or null if it may. */
    private @Nullable String addEvictor(EvictionTarget name, KeyType keys) {
        name.addEvictor(keys);
        if (misfit(name, keys) == null) {
            return null;
        }
        // The search for readers that fit may have found some whose keys begin with this one.
        name.addEvictor(keys);
        return name.misfit(keys);
    }

    /** Returns the tags of this context and of its parents, each as the name whose keys they are. */
    public List<EvictionTarget> tags() {
        return parent == null
                ? List.of(tags)
                : Stream.concat(Stream.of(tags), parent.tags().stream()).toList();
    }

    /** Returns every name that this context can evict. */
    public List<EvictionTarget> all() {
        readers.addDeclared();
        return Stream.concat(names.values().stream(), parent == null ? Stream.of() : parent.all().stream())
                .toList();
    }

    /** Notes that start-up has checked every evictor. */
    public void allEvictorsAdded() {
        started = true;
        names.values().forEach(EvictionTarget::allEvictorsAdded);
    }

    /** Returns why no reader of a name has keys of this shape, or null if one may. */
    public @Nullable String misfit(EvictionTarget name, KeyType keys) {
        if (name.misfit(keys) == null || readers.mayBeMissing()) {
            return null;
        }
        readers.addHidden();
        return name.misfit(keys);
    }

    /** Fails on a name in the configuration that nothing uses, unless the {@code CacheManager} may yet make it. */
    public void checkConfigured() {
        if (settings.springCache().enabled()) {
            return;
        }
        for (String name : settings.names()) {
            if (!isKnown(name) && !readers.mayBeMissing()) {
                readers.addHidden();
                if (!isKnown(name)) {
                    throw unknownName(name).at("stampede.caches." + name);
                }
            }
        }
    }

    private void addSpringCacheIfUnknown(String name) {
        if (settings.springCache().enabled() && find(name) == null) {
            readers.addSpringCache(name);
        }
    }

    private boolean isKnown(String configured) {
        // The engine also has the names of the application's own caches, which cannot be evicted from here.
        return Stream.concat(
                        known().stream(), services.engine().caches().stream().map(NamedCache::name))
                .map(Settings::relaxed)
                .anyMatch(Settings.relaxed(configured)::equals);
    }

    /** Looks as far as it can for a name that should exist. In a test that may lack its reader, any name does. */
    private @Nullable EvictionTarget search(String name) {
        EvictionTarget found = find(name);
        if (found != null) {
            return found;
        }
        if (readers.mayBeMissing()) {
            return open(name);
        }
        readers.addHidden();
        return find(name);
    }

    /** Returns a name that is read here or evict-only, as far as the declared types of the beans show. */
    public @Nullable EvictionTarget find(String name) {
        readers.addDeclared();
        EvictionTarget own = names.get(name);
        return own != null || parent == null ? own : parent.find(name);
    }

    private Set<String> known() {
        Set<String> known = parent == null ? new TreeSet<>() : parent.known();
        known.addAll(names.keySet());
        return known;
    }

    private String unknown(String name) {
        return "No method or handle has the name '" + name + "'. The known names are " + known() + ".";
    }

    private SetupException unknownName(String name) {
        return new SetupException(
                unknown(name),
                "Correct the name. If another application reads it, set stampede.caches." + name + ".evict-only=true.");
    }

    /** Returns a name of this context, whether or not it has a reader yet. */
    public EvictionTarget open(String name) {
        return names.computeIfAbsent(name, absent -> {
            EvictionTarget opened = new EvictionTarget(
                    cache(name).name(), services.engine(), services.scope(), settings.isEvictOnly(name));
            if (started) {
                opened.allEvictorsAdded();
            }
            return opened;
        });
    }

    /** Returns the engine's side of a name: its limits and counts. */
    public NamedCache cache(String name) {
        return services.engine().cache(name, settings.limits(name));
    }
}
