-- A morning at the shop. After a first load, apply it and load again:
--   tidemark query --connection shop --file changes.sql
--   tidemark load

begin;

-- A café signs up, and another one moves.
insert into public.customers (name, email, city, card_number)
values ('Low Tide Café', 'orders@low-tide-cafe.example', 'Cork', '0000 0000 0000 0301')
on conflict (email) do nothing;
update public.customers set city = 'Utrecht' where id = 12;

-- An order comes in, and three leave the depot.
with placed as (
  insert into public.orders (customer_id, status, total) values (12, 'paid', 16.80) returning id
)
insert into public.order_lines (order_id, line, product_id, quantity, unit_price)
select id, 1, 1, 3, 5.60 from placed;
update public.orders set status = 'shipped', updated_at = now() where id in (971, 972, 973);

-- A cancelled order loses its lines.
update public.orders set status = 'cancelled', total = 0, updated_at = now() where id = 1000;
delete from public.order_lines where order_id = 1000;

-- A tea comes in a larger pack at a higher price, and a shelf is counted.
update public.products set grams = 125 where id = 1;
insert into public.price_history (product_id, price) values (1, 5.60);
update public.stock set on_hand = 240, counted_at = now() where product_id = 1 and depot = 'Antwerp';

-- The courier takes three parcels and withdraws one, whose record carries only the key.
insert into public.parcel_changes (order_id, status, depot, op)
values (971, 'in transit', 'Antwerp', 'U'), (972, 'in transit', 'Antwerp', 'U'), (973, 'in transit', 'Hamburg', 'U'),
  (1000, null, null, 'D');

-- Visitors come by.
insert into public.log_logins (customer_id, succeeded) values (12, false), (12, true);
insert into public.log_searches (term, hits) values ('assam', 4);

commit;
