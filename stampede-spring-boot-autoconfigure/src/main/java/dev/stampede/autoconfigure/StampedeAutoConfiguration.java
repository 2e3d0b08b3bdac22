package dev.stampede.autoconfigure;

import dev.stampede.Stampede;
import dev.stampede.TimeSource;
import dev.stampede.core.Engine;
import dev.stampede.core.remote.RemoteTier;
import dev.stampede.core.time.Scheduler;
import dev.stampede.core.time.ThreadScheduler;
import dev.stampede.spring.context.SchedulerHook;
import dev.stampede.spring.handle.DefaultStampede;
import dev.stampede.spring.proxy.AdviceRegistry;
import dev.stampede.spring.proxy.StartupCheck;
import dev.stampede.spring.settings.Amounts;
import dev.stampede.spring.settings.Settings;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.SearchStrategy;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.DependsOn;
import org.springframework.context.annotation.Import;
import org.springframework.core.env.Environment;

/** Sets Stampede up. With {@code stampede.enabled=false} the {@link Stampede} bean remains, and does nothing. */
@AutoConfiguration(
        beforeName = {
            "org.springframework.boot.autoconfigure.cache.CacheAutoConfiguration",
            "org.springframework.boot.cache.autoconfigure.CacheAutoConfiguration"
        })
@EnableConfigurationProperties(StampedeProperties.class)
@Import({AdviceConfiguration.class, CacheManagerConfiguration.class})
public final class StampedeAutoConfiguration {

    StampedeAutoConfiguration() {}

    static TimeSource time(ObjectProvider<TimeSource> beans) {
        return beans.getIfAvailable(() -> System::nanoTime);
    }

    @Bean
    Settings stampedeSettings(StampedeProperties properties, Environment environment) {
        return new SettingsReader(environment).read(properties.enabled());
    }

    @Bean
    ThreadScheduler stampedeScheduler(Environment environment, ConfigurableListableBeanFactory beans) {
        return WorkerThreads.scheduler(environment, beans.getBeanClassLoader());
    }

    @Bean
    SchedulerHook stampedeSchedulerHook() {
        return new SchedulerHook();
    }

    @Bean(name = EngineLifecycle.ENGINE, destroyMethod = "disconnect")
    @DependsOn("stampedeSchedulerHook")
    Engine stampedeEngine(
            StampedeProperties properties,
            ObjectProvider<TimeSource> time,
            Scheduler scheduler,
            ObjectProvider<RemoteTier> tier) {
        long maxMemory = Amounts.shareOfHeap("stampede.max-memory", properties.maxMemory());
        return new Engine(time(time), scheduler, tier.getIfAvailable(), maxMemory);
    }

    @Bean
    EngineLifecycle stampedeLifecycle(Engine engine, ConfigurableListableBeanFactory beans) {
        return new EngineLifecycle(engine, beans);
    }

    @Bean
    AdviceRegistry stampedeAdviceRegistry(Engine engine, Settings settings, ConfigurableListableBeanFactory beans) {
        return new AdviceRegistry(engine, settings, beans);
    }

    @Bean
    StartupCheck stampedeStartupCheck(AdviceRegistry registry, ConfigurableListableBeanFactory beans) {
        return new StartupCheck(registry, beans);
    }

    @Bean
    @ConditionalOnMissingBean(search = SearchStrategy.CURRENT)
    Stampede stampede(AdviceRegistry registry, ConfigurableListableBeanFactory beans) {
        return new DefaultStampede(registry.names, beans);
    }
}
