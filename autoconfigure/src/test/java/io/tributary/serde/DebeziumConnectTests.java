package io.tributary.serde;

import static io.tributary.testing.Json.json;
import static io.tributary.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.tributary.table.GlobalTable;
import io.tributary.table.GlobalTables;
import io.tributary.testing.App;
import io.tributary.testing.Connect;
import io.tributary.testing.Jvm;
import io.tributary.testing.Kafka;
import io.tributary.testing.Message;
import io.tributary.testing.Scratch;
import java.io.IOException;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** PostgreSQL, Kafka Connect with Debezium on its defaults, and an application, each real. The database has the answers. */
@Tag("debezium")
class DebeziumConnectTests {

    private final Kafka kafka = Kafka.shared();

    @Test
    void joinsAndTotalsFollowTheDatabaseLiveAndAfterARestore() throws Exception {
        kafka.create(3, "shop.public.customers", "shop.public.prices", "copy.public.customers");
        App app = App.on(kafka, Customers.class, Prices.class)
                .with("table=shop.public.customers", "rows=copy.public.customers")
                .with(Stream.of("shop.public.customers", "shop.public.prices", "copy.public.customers")
                        .map(topic -> "tributary.topics[" + topic + "].format=debezium")
                        .toArray(String[]::new));
        try (Connection database = Connect.open("postgres");
                Statement sql = database.createStatement();
                app) {
            sql.execute("""
                    create table customers (id integer primary key, full_name text, credit_limit numeric(10,2),
                                            is_active boolean, birth_date date, created_at timestamp);
                    create table prices (region_code text, product_id bigint, amount numeric, primary key (region_code, product_id));
                    insert into customers select n, 'Café ' || n, n * 100.25 - 300, n % 2 = 0, date '1960-01-01' + n * 999,
                                                 timestamp '2026-01-02 03:04:05.123456' + n * interval '1 day' from generate_series(1, 8) n;
                    insert into prices values ('eu', 1, 1.5), ('eu', 2, 12345678901234567.89), ('us', 1, -3);
                    """);
            try (Jvm connect = startConnect()) {
                app.start();
                awaitTheDatabasesAnswers(app, sql);

                sql.execute("""
                        insert into customers values (9, 'New', 99.99, true, null, '1969-12-31 23:59:59.5');
                        update customers set credit_limit = -26588.24, is_active = true where id = 1;
                        update customers set id = 30 where id = 3;
                        delete from customers where id = 4;
                        update prices set product_id = 3 where region_code = 'eu' and product_id = 1;
                        delete from prices where region_code = 'us';
                        alter table customers alter column id set default 0;
                        update customers set full_name = 'Under a new key schema' where id = 2;
                        """);
                awaitTheDatabasesAnswers(app, sql);
                assertThat(connect.process().isAlive()).isTrue();
            }
            app.close();
            awaitTheDatabasesAnswers(app.start(), sql);
            app.close();
            awaitTheDatabasesAnswers(
                    app.with("spring.kafka.streams.state-dir=" + Scratch.directory())
                            .start(),
                    sql);

            Stream.of("30", "3", "4")
                    .forEach(id -> kafka.send(app.topic("orders"), id, json("{'customer_id':" + id + "}")));
            assertThat(kafka.await(app.topic("joined"), 1)
                            .get(0)
                            .json()
                            .get("fullName")
                            .asString())
                    .isEqualTo("Café 3");
            assertThat(kafka.await(app.deadLetters(), 2))
                    .extracting(Message::key, Message::reason)
                    .containsExactlyInAnyOrder(tuple("3", "miss"), tuple("4", "miss"));
        }
    }

    private void awaitTheDatabasesAnswers(App app, Statement sql) throws SQLException {
        List<Customers.Customer> customers = new ArrayList<>();
        for (ResultSet row = sql.executeQuery("select * from customers order by id"); row.next(); ) {
            customers.add(new Customers.Customer(
                    row.getInt(1),
                    row.getString(2),
                    row.getBigDecimal(3),
                    row.getBoolean(4),
                    row.getObject(5, LocalDate.class),
                    row.getObject(6, LocalDateTime.class).toInstant(ZoneOffset.UTC)));
        }
        Map<String, String> credit = new HashMap<>();
        for (ResultSet row = sql.executeQuery(
                        "select is_active::text, trim_scale(sum(credit_limit)) from customers group by 1");
                row.next(); ) {
            credit.put(row.getString(1), row.getString(2));
        }
        List<Price> prices = new ArrayList<>();
        for (ResultSet row = sql.executeQuery("select * from prices order by 1, 2"); row.next(); ) {
            prices.add(new Price(row.getString(1), row.getLong(2), row.getBigDecimal(3)));
        }
        GlobalTable<Integer, Customers.Customer> table =
                app.bean(GlobalTables.class).table("shop.public.customers", Integer.class, Customers.Customer.class);
        eventually(() -> {
            assertThat(IntStream.rangeClosed(1, 30).boxed().flatMap(id -> table.find(id).stream()))
                    .isEqualTo(customers);
            assertThat(Stream.of("eu", "us")
                            .flatMap(region -> Stream.of(1, 2, 3)
                                    .flatMap(id ->
                                            app.bean(Prices.class).table.find(new PriceKey(id, region)).stream())))
                    .isEqualTo(prices);
            assertThat(Message.latest(kafka.read(app.topic("credit")))).isEqualTo(credit);
        });
    }

    /** The second connector feeds the aggregate, which tells rows apart by their key's bytes and so needs keys without schemas. */
    private Jvm startConnect() throws IOException {
        return Connect.start(kafka, "postgres", Map.of("shop", "table.include.list=public.*", "copy", """
table.include.list=public.customers
key.converter=org.apache.kafka.connect.json.JsonConverter
key.converter.schemas.enable=false
"""));
    }

    record PriceKey(long productId, String regionCode) {}

    record Price(String regionCode, long productId, BigDecimal amount) {}

    static class Prices {

        final GlobalTable<PriceKey, Price> table;

        Prices(GlobalTables tables) {
            table = tables.table("shop.public.prices", PriceKey.class, Price.class);
        }
    }
}
