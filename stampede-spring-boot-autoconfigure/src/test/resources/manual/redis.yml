spring.application.name: shop
management.health.redis.enabled: false
stampede.redis.enabled: true
