create table if not exists tax_rate (country char(2) primary key, rate decimal(4, 3) not null);
merge into tax_rate values ('NL', 0.21), ('DE', 0.19), ('FR', 0.20);
create table if not exists sales (country varchar primary key, net decimal(38, 4) not null);
