# TrendingRebuilder replaces the ranking before it expires. If that is late or fails, callers get the old one.
shop:
  rebuild-every: 20s

stampede:
  caches:
    trending:
      stale-while-revalidate: 5m
      stale-if-error: 1h
