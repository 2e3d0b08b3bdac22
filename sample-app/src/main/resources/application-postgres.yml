# Give the password, if there is one, as SPRING_DATASOURCE_PASSWORD.
spring:
  datasource:
    url: jdbc:postgresql://localhost:5432/shop
    username: shop
  sql:
    init:
      schema-locations: classpath:db/postgres-before.sql, classpath:db/shop.sql, classpath:db/postgres-after.sql
