stampede:
  spring-cache.enabled: true
  redis.enabled: true
  defaults.ttl: 10m
