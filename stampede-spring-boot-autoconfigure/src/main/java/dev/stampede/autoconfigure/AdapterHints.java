package dev.stampede.autoconfigure;

import dev.stampede.ValueAdapter;
import java.util.List;
import java.util.ServiceLoader;
import org.jspecify.annotations.Nullable;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;
import org.springframework.core.ResolvableType;
import org.springframework.util.ClassUtils;

/** Tells AOT processing of the adapters' surrogates, which no method declares. */
final class AdapterHints implements RuntimeHintsRegistrar {

    private static final List<String> BUILT_IN = List.of(
            "Guava$EntriesSurrogate",
            "Guava$SortedSurrogate",
            "LazyCollection$CollectionSurrogate",
            "LazyCollection$LoadedSurrogate",
            "LazyProxies$LoadedSurrogate",
            "LazyProxies$ProxySurrogate",
            "Projections$ProjectionSurrogate",
            "ProtobufAdapter$MessageSurrogate",
            "Windows$WindowSurrogate");

    @Override
    public void registerHints(RuntimeHints hints, @Nullable ClassLoader loader) {
        DataHints data = new DataHints(hints.reflection());
        BUILT_IN.forEach(name -> data.register(ClassUtils.resolveClassName("dev.stampede.adapter." + name, loader)));
        for (ValueAdapter<?, ?> adapter : ServiceLoader.load(ValueAdapter.class, loader)) {
            data.register(ResolvableType.forClass(ValueAdapter.class, adapter.getClass())
                    .getGeneric(1));
        }
    }
}
