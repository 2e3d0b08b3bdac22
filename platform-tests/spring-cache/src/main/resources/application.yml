spring:
  main: { banner-mode: off, web-application-type: none }
  data.redis.host: 127.0.0.1
  cloud.refresh.enabled: false
  cache: { type: jcache, cache-names: "legacy,acls" }
  jpa.properties.hibernate:
    generate_statistics: true
    cache.region.factory_class: jcache
    javax.cache.missing_cache_strategy: create
stampede:
  spring-cache.coalesce: true
  # The checks count loads, which a step that timed out on a busy machine would add to.
  redis: { timeout: 10s, lease: 10s }
