# The tests are written for Boot 4, which moved the annotations of the slices.
s/boot\.data\.jpa\.test\.autoconfigure/boot.test.autoconfigure.orm.jpa/
s/boot\.data\.redis\.test\.autoconfigure/boot.test.autoconfigure.data.redis/
s/boot\.jdbc\.test\.autoconfigure/boot.test.autoconfigure.jdbc/
s/boot\.webmvc\.test\.autoconfigure/boot.test.autoconfigure.web.servlet/
# It also moved and renamed the classes for Redis and for health.
s/boot\.data\.redis\.autoconfigure\.health/boot.actuate.autoconfigure.data.redis/
s/boot\.data\.redis\.autoconfigure/boot.autoconfigure.data.redis/
s/DataRedis\([A-Za-z]*AutoConfiguration\|ConnectionDetails\)/Redis\1/g
s/boot\.health\.\(actuate\.endpoint\|contributor\)/boot.actuate.health/
s/boot\.health\.autoconfigure\.\(actuate\.endpoint\|contributor\)/boot.actuate.autoconfigure.health/
/HealthContributorRegistryAutoConfiguration/d
# Boot 3.5 leaves it to the application to observe Lettuce.
/^import .*LettuceObservationAutoConfiguration/d
s/\.autoConfigure(LettuceObservationAutoConfiguration\.class)/.bean("tracing", (org.springframework.boot.autoconfigure.data.redis.ClientResourcesBuilderCustomizer) resources -> resources.tracing(new io.lettuce.core.tracing.MicrometerTracing(registry, "redis")))/
# It has Hibernate 6, for which Jackson has another module.
s/\([Hh]ibernate\)7/\16/g
