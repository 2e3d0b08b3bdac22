analyze product, sale;
select pg_advisory_unlock(hashtext('shop.sql'));
