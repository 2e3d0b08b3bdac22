# Instances on one Redis share their values, and one of them loads for all.
# Redis is at localhost:6379 unless spring.data.redis.* says otherwise.
stampede:
  redis:
    enabled: true
