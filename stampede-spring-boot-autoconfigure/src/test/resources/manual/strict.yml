stampede:
  defaults.verify: strict
