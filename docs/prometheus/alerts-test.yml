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
              summary: down finds Redis down or too slow, and loads for itself.
      - eval_time: 14m
        alertname: StampedeRedisErrors
        exp_alerts:
          - exp_labels: { instance: full, severity: warning }
            exp_annotations:
              summary: Redis refuses or delays the steps of full. It may be full or overloaded.

  - name: the loss of some masters and the loss of all each fire their own rule
    interval: 1m
    input_series:
      - { series: 'stampede_redis_up{instance="partial"}', values: 0x10 }
      - { series: 'stampede_redis_masters{instance="partial", state="up"}', values: 2x10 }
      - { series: 'stampede_redis_masters{instance="partial", state="down"}', values: 1x10 }
      - { series: 'stampede_redis_up{instance="slow"}', values: 0x10 }
      - { series: 'stampede_redis_masters{instance="slow", state="up"}', values: 0x10 }
      - { series: 'stampede_redis_masters{instance="slow", state="slow"}', values: 1x10 }
      - { series: 'stampede_redis_up{instance="well"}', values: 1x10 }
      - { series: 'stampede_redis_masters{instance="well", state="up"}', values: 3x10 }
    alert_rule_test:
      - { eval_time: 1m, alertname: StampedeRedisPartlyDown }
      - eval_time: 3m
        alertname: StampedeRedisPartlyDown
        exp_alerts:
          - exp_labels: { instance: partial, severity: warning }
            exp_annotations:
              summary: partial finds some Redis masters down or too slow, and loads their keys for itself.
      - eval_time: 3m
        alertname: StampedeRedisDown
        exp_alerts:
          - exp_labels: { instance: slow, severity: warning }
            exp_annotations:
              summary: slow finds Redis down or too slow, and loads for itself.

  - name: repeated outages that no scrape sees fire, and a failover does not
    interval: 1m
    input_series:
      - { series: 'stampede_redis_outages_total{instance="flapping"}', values: 0+1x20 }
      - { series: 'stampede_redis_outages_total{instance="failover"}', values: 0x10 2x10 }
    alert_rule_test:
      - eval_time: 16m
        alertname: StampedeRedisFlapping
        exp_alerts:
          - exp_labels: { instance: flapping, severity: warning }
            exp_annotations:
              summary: flapping keeps losing and regaining Redis.

  - name: keys that keep being dropped fire once for all instances, and one purge does not
    interval: 1m
    input_series:
      - { series: 'stampede_redis_dropped_keys_total{job="full", instance="a"}', values: 0+100x20 }
      - { series: 'stampede_redis_dropped_keys_total{job="full", instance="b"}', values: 0+100x20 }
      - { series: 'stampede_redis_dropped_keys_total{job="purged", instance="c"}', values: 0 5000x20 }
    alert_rule_test:
      - { eval_time: 9m, alertname: StampedeRedisDroppingKeys }
      - eval_time: 12m
        alertname: StampedeRedisDroppingKeys
        exp_alerts:
          - exp_labels: { job: full, severity: warning }
            exp_annotations:
              summary: Redis keeps dropping keys for lack of memory, so values are loaded again before they expire.

  - name: one mismatch fires for a quarter of an hour, and matches do not
    interval: 1m
    input_series:
      - { series: 'stampede_verifications_total{name="wrong", result="mismatch"}', values: 0x4 1x30 }
      - { series: 'stampede_verifications_total{name="right", result="mismatch"}', values: 0x35 }
      - { series: 'stampede_verifications_total{name="right", result="match"}', values: 0+50x35 }
    alert_rule_test:
      - { eval_time: 4m, alertname: StampedeMismatches }
      - eval_time: 6m
        alertname: StampedeMismatches
        exp_alerts:
          - exp_labels: { name: wrong, severity: warning }
            exp_annotations:
              summary: A hit of wrong was not what its method returns. A write probably lacks its eviction.
      - { eval_time: 25m, alertname: StampedeMismatches }
