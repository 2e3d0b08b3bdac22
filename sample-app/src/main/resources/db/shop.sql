-- Runs at every start, on H2 and on PostgreSQL, and fills only a table that is empty.

create table if not exists product (
    id    bigint primary key,
    name  varchar(100)   not null,
    price numeric(10, 2) not null
);

create table if not exists sale (
    id          integer primary key,
    customer_id integer not null,
    product_id  bigint  not null references product,
    quantity    integer not null
);

create index if not exists sale_by_customer on sale (customer_id, id);

insert into product (id, name, price)
select 10 * material.n + item.n + 1, material.name || ' ' || item.name, 9.99 + 7 * material.n + 3 * item.n
from (values (0, 'Oak'), (1, 'Copper'), (2, 'Slate'), (3, 'Bamboo'), (4, 'Glass'),
             (5, 'Steel'), (6, 'Clay'), (7, 'Walnut'), (8, 'Marble'), (9, 'Brass')) as material (n, name)
cross join (values (0, 'lamp'), (1, 'bowl'), (2, 'stool'), (3, 'clock'), (4, 'tray'),
                   (5, 'vase'), (6, 'shelf'), (7, 'frame'), (8, 'mug'), (9, 'planter')) as item (n, name)
where not exists (select 1 from product);

insert into sale (id, customer_id, product_id, quantity)
select n, mod(n, 101), 1 + mod(mod(n * n, 9973), 100), 1 + mod(n, 3)
from generate_series(1, 7000) as numbers (n)
where not exists (select 1 from sale);
