stampede:
  defaults:
    jitter: 10%
    # Every hit may be verified, so that the page need not wait for a mismatch. In production 1% is enough.
    verify: 100%
  caches:
    # These results hold the time of their load, so no two loads are alike.
    trending.verify: 0%
    listings.verify: 0%
    pages.verify: 0%

server:
  address: 127.0.0.1

spring:
  application:
    name: shop
  datasource:
    # H2 would otherwise answer a repeated query from its last result, and hide the stampede.
    url: jdbc:h2:mem:shop-${random.uuid};MODE=PostgreSQL;DB_CLOSE_DELAY=-1;OPTIMIZE_REUSE_RESULTS=0
    hikari:
      maximum-pool-size: 10
  sql:
    init:
      mode: always
      schema-locations: classpath:db/shop.sql
  mvc:
    problemdetails:
      enabled: true
  data:
    redis:
      repositories:
        enabled: false

management:
  endpoints:
    web:
      exposure:
        include: health, metrics, prometheus, stampede
  health:
    redis:
      # The shop works without Redis, so losing it must not fail a probe.
      enabled: false
