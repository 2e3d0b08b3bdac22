-- PostgreSQL is much faster than H2, so it takes twice the sales to make the trending query as slow.
insert into sale (id, customer_id, product_id, quantity)
select id + 1000000, customer_id, product_id, quantity
from sale
where id < 1000000
on conflict do nothing;

analyze product, sale;

select pg_advisory_unlock(hashtext('shop.sql'));
