stampede:
  defaults:
    jitter: 10%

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
