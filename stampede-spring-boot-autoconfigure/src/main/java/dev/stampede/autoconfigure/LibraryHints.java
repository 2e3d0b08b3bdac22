package dev.stampede.autoconfigure;

import dev.stampede.ValueAdapter;
import dev.stampede.core.store.Policy;
import java.util.List;
import java.util.ServiceLoader;
import org.jspecify.annotations.Nullable;
import org.springframework.aot.hint.MemberCategory;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;
import org.springframework.aot.hint.TypeReference;
import org.springframework.cache.interceptor.SimpleKey;
import org.springframework.core.ResolvableType;
import org.springframework.util.ClassUtils;
import org.springframework.util.LinkedCaseInsensitiveMap;

/** Tells AOT processing of the resources and the reflection that Stampede needs in any application. */
final class LibraryHints implements RuntimeHintsRegistrar {

    /** The surrogates of the built-in adapters, which no method declares. */
    private static final List<String> SURROGATES = List.of(
            "LazyCollection$CollectionSurrogate",
            "LazyCollection$LoadedSurrogate",
            "LazyProxies$LoadedSurrogate",
            "LazyProxies$ProxySurrogate",
            "Projections$ProjectionSurrogate",
            "ProtobufAdapter$MessageSurrogate");

    @Override
    public void registerHints(RuntimeHints hints, @Nullable ClassLoader loader) {
        hints.resources().registerPattern("dev/stampede/redis/*.lua");
        DataHints data = new DataHints(hints.reflection());
        SURROGATES.forEach(name -> data.register(ClassUtils.resolveClassName("dev.stampede.adapter." + name, loader)));
        for (ValueAdapter<?, ?> adapter : ServiceLoader.load(ValueAdapter.class, loader)) {
            data.register(ResolvableType.forClass(ValueAdapter.class, adapter.getClass())
                    .getGeneric(1));
        }
        // JDBC rows and HTTP headers are copied through this map's constructor.
        data.register(LinkedCaseInsensitiveMap.class);
        // SettingsReader takes the known keys from the components of the records in it.
        data.register(StampedeProperties.class);
        // The endpoint lists the components of a policy.
        data.register(Policy.class);
        hints.reflection().registerType(SimpleKey.class, type -> type.withField("params"));
        hints.reflection()
                .registerTypeIfPresent(
                        loader,
                        "org.springframework.orm.jpa.AbstractEntityManagerFactoryBean",
                        type -> type.withField("entityManagerInitializer"))
                .registerTypeIfPresent(
                        loader,
                        "org.hibernate.proxy.AbstractLazyInitializer",
                        type -> type.withField("temporalIdentifier"))
                .registerTypeIfPresent(
                        loader,
                        "org.springframework.transaction.interceptor.TransactionAspectSupport",
                        type -> type.withMembers(MemberCategory.INVOKE_DECLARED_METHODS));
        // BootDetails calls these interfaces by name.
        for (String details : List.of(
                "org.springframework.boot.data.redis.autoconfigure.DataRedisConnectionDetails",
                "org.springframework.boot.autoconfigure.data.redis.RedisConnectionDetails")) {
            for (String part : List.of("", "$Standalone", "$Sentinel", "$Cluster", "$MasterReplica", "$Node")) {
                hints.reflection().registerTypeIfPresent(loader, details + part, MemberCategory.INVOKE_PUBLIC_METHODS);
            }
        }
        for (String threads : List.of("java.lang.Thread", "java.lang.Thread$Builder")) {
            hints.reflection().registerType(TypeReference.of(threads), MemberCategory.INVOKE_PUBLIC_METHODS);
        }
    }
}
