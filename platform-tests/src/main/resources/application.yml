server: { address: 127.0.0.1, port: 0 }
spring:
  main.banner-mode: off
  data.redis.host: 127.0.0.1
  devtools.livereload.enabled: false
management:
  endpoints.web.exposure.include: stampede,metrics
  endpoint.stampede.access: unrestricted
stampede:
  # The checks count loads, which a step that timed out on a busy machine would add to.
  redis: { timeout: 10s, lease: 10s }
  caches:
    products: { ttl: 5m }
    stock: { ttl: 5m }
