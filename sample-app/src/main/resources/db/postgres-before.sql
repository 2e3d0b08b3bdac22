-- Instances that start together take turns: "if not exists" alone races.
select pg_advisory_lock(hashtext('shop.sql'));
