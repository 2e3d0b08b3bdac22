-- PostgreSQL is much faster than H2, so it takes three times the sales to make the trending query as slow.
insert into sale (id, customer_id, product_id, quantity)
select id + 1000000 * n, customer_id, product_id, quantity
from sale cross join generate_series(1, 2) as copies (n)
where id < 1000000
on conflict do nothing;

analyze product, sale;

select pg_advisory_unlock(hashtext('shop.sql'));
