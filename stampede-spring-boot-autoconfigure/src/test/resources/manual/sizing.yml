stampede:
  max-memory: 400MB                      # all names together
  defaults.max-memory: 32MB              # each name
  caches:
    products: { max-memory: 250MB }      # the one large name
    listings: { distributed: false }     # cheap to load, so kept out of Redis
