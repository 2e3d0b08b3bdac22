stampede:
  redis.enabled: true
  caches.names.evict-only: true
