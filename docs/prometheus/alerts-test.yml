# Each rule fires for the name or instance that is in trouble, after its delay, and for none of its neighbours.
rule_files:
  - alerts.yml

tests:
  - name: lasting timeouts fire, and one burst does not
    interval: 1m
    input_series:
      - { series: 'stampede_timeouts_total{job="shop", name="lasting"}', values: 0+1x20 }
      - { series: 'stampede_timeouts_total{job="shop", name="burst"}', values: 0 500x20 }
    alert_rule_test:
      - { eval_time: 4m, alertname: StampedeTimeouts }
      - eval_time: 6m
        alertname: StampedeTimeouts
        exp_alerts:
          - exp_labels: { job: shop, name: lasting, severity: critical }
            exp_annotations:
              summary: Calls to lasting keep timing out while they wait for a load.

  - name: a high share of failures fires, and rare failures, cancellations and idle names do not
    interval: 1m
    input_series:
      - { series: 'stampede_loads_seconds_count{application="shop", name="often", outcome="failure"}', values: 0+2x20 }
      - { series: 'stampede_loads_seconds_count{application="shop", name="often", outcome="success"}', values: 0+8x20 }
      - { series: 'stampede_loads_seconds_count{application="shop", name="rarely", outcome="failure"}', values: 0+1x20 }
      - { series: 'stampede_loads_seconds_count{application="shop", name="rarely", outcome="success"}', values: 0+19x20 }
      - { series: 'stampede_loads_seconds_count{application="shop", name="rarely", outcome="cancelled"}', values: 0+9x20 }
      - { series: 'stampede_loads_seconds_count{application="shop", name="idle", outcome="failure"}', values: 7x20 }
    alert_rule_test:
      - { eval_time: 9m, alertname: StampedeLoadsFailing }
      - eval_time: 12m
        alertname: StampedeLoadsFailing
        exp_alerts:
          - exp_labels: { application: shop, name: often, severity: warning }
            exp_annotations:
              summary: Over a tenth of the loads of often fail. Stale values may be hiding this from callers.

  - name: a tenth of loads over 10 s fires, and a hundredth does not
    interval: 1m
    input_series:
      - { series: 'stampede_loads_seconds_bucket{name="slow", le="10.0"}', values: 0+90x20 }
      - { series: 'stampede_loads_seconds_bucket{name="slow", le="30.0"}', values: 0+90x20 }
      - { series: 'stampede_loads_seconds_bucket{name="slow", le="+Inf"}', values: 0+100x20 }
      - { series: 'stampede_loads_seconds_bucket{name="quick", le="10.0"}', values: 0+99x20 }
      - { series: 'stampede_loads_seconds_bucket{name="quick", le="30.0"}', values: 0+100x20 }
      - { series: 'stampede_loads_seconds_bucket{name="quick", le="+Inf"}', values: 0+100x20 }
    alert_rule_test:
      - { eval_time: 9m, alertname: StampedeLoadsSlow }
      - eval_time: 12m
        alertname: StampedeLoadsSlow
        exp_alerts:
          - exp_labels: { name: slow, severity: warning }
            exp_annotations:
              summary: Over one in twenty loads of slow take more than 10 s.

  - name: a busy name that is mostly bypassed fires, and a quiet or mostly hit one does not
    interval: 1m
    input_series:
      - { series: 'stampede_calls_total{name="busy", result="bypass"}', values: 0+600x40 }
      - { series: 'stampede_calls_total{name="busy", result="hit"}', values: 0+60x40 }
      - { series: 'stampede_calls_total{name="quiet", result="bypass"}', values: 0+6x40 }
      - { series: 'stampede_calls_total{name="hit", result="bypass"}', values: 0+600x40 }
      - { series: 'stampede_calls_total{name="hit", result="hit"}', values: 0+6000x40 }
    alert_rule_test:
      - { eval_time: 29m, alertname: StampedeBypassed }
      - eval_time: 36m
        alertname: StampedeBypassed
        exp_alerts:
          - exp_labels: { name: busy, severity: info }
            exp_annotations:
              summary: Most calls to busy run the method for themselves. See /actuator/stampede.

  - name: an outage and refused steps each fire their own rule, and a blip fires neither
    interval: 1m
    input_series:
      - { series: 'stampede_redis_up{instance="down"}', values: 0x20 }
      - { series: 'stampede_redis_errors_total{instance="down"}', values: 0+60x20 }
      - { series: 'stampede_redis_up{instance="full"}', values: 1x20 }
      - { series: 'stampede_redis_errors_total{instance="full"}', values: 0+60x20 }
      - { series: 'stampede_redis_up{instance="blip"}', values: 1x11 0 1x8 }
      - { series: 'stampede_redis_errors_total{instance="blip"}', values: 0x11 100x9 }
    alert_rule_test:
      - eval_time: 12m
        alertname: StampedeRedisDown
        exp_alerts:
          - exp_labels: { instance: down, severity: warning }
            exp_annotations:
              summary: down has lost Redis. It loads for itself and misses other instances' evictions.
      - eval_time: 14m
        alertname: StampedeRedisErrors
        exp_alerts:
          - exp_labels: { instance: full, severity: warning }
            exp_annotations:
              summary: Redis refuses or delays the steps of full. It may be full or overloaded.
