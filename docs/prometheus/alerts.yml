# Alert rules for Stampede. Test them with: promtool test rules alerts-test.yml
# The "application" label is optional. Without Redis there are no stampede_redis_* series, so those rules stay silent.
groups:
  - name: stampede
    rules:
      - alert: StampedeTimeouts
        expr: sum by (job, application, name) (rate(stampede_timeouts_total[2m])) > 0
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: Calls to {{ $labels.name }} keep timing out while they wait for a load.

      - alert: StampedeLoadsFailing
        expr: |
          sum by (job, application, name) (rate(stampede_loads_seconds_count{outcome="failure"}[5m]))
            / sum by (job, application, name) (rate(stampede_loads_seconds_count[5m])) > 0.1
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: Over a tenth of the loads of {{ $labels.name }} fail. Stale values may be hiding this from callers.

      - alert: StampedeMismatches
        expr: sum by (job, application, name) (increase(stampede_verifications_total{result="mismatch"}[15m])) > 0
        labels:
          severity: warning
        annotations:
          summary: A hit of {{ $labels.name }} was not what its method returns. A write probably lacks its eviction.

      - alert: StampedeLoadsSlow
        expr: |
          histogram_quantile(0.95, sum by (job, application, name, le) (rate(stampede_loads_seconds_bucket[5m]))) > 10
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: Over one in twenty loads of {{ $labels.name }} take more than 10 s.

      - alert: StampedeBypassed
        expr: |
          (sum by (job, application, name) (rate(stampede_calls_total{result="bypass"}[5m])) > 1)
            / sum by (job, application, name) (rate(stampede_calls_total[5m])) > 0.5
        for: 30m
        labels:
          severity: info
        annotations:
          summary: Most calls to {{ $labels.name }} run the method for themselves. See /actuator/stampede.

      - alert: StampedeRedisDown
        expr: stampede_redis_up == 0 unless ignoring (state) stampede_redis_masters{state="up"} > 0
        for: 2m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} finds Redis down or too slow, and loads for itself."

      - alert: StampedeRedisPartlyDown
        expr: stampede_redis_up == 0 and ignoring (state) stampede_redis_masters{state="up"} > 0
        for: 2m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} finds some Redis masters down or too slow, and loads their keys for itself."

      - alert: StampedeRedisFlapping
        expr: increase(stampede_redis_outages_total[15m]) > 3.5
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} keeps losing and regaining Redis."

      - alert: StampedeRedisDroppingKeys
        expr: max by (job, application) (rate(stampede_redis_dropped_keys_total[5m])) > 0
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: Redis keeps dropping keys for lack of memory, so values are loaded again before they expire.

      - alert: StampedeRedisErrors
        expr: rate(stampede_redis_errors_total[5m]) > 0.1 and stampede_redis_up == 1
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: Redis refuses or delays the steps of {{ $labels.instance }}. It may be full or overloaded.
