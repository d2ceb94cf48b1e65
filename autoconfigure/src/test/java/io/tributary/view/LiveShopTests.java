package io.tributary.view;

import static io.tributary.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.tributary.deadletter.DeadLetterQuery;
import io.tributary.deadletter.DeadLetters;
import io.tributary.testing.App;
import io.tributary.testing.Connect;
import io.tributary.testing.Jvm;
import io.tributary.testing.Kafka;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("debezium")
class LiveShopTests {

    private static final String JOIN = """
   select o.id, o.status, c.full_name, coalesce(string_agg(l.quantity || ' ' || coalesce(p.name, '?'), ', ' order by l.line_no), '')
   from orders o join customers c on c.id = o.customer_id
   left join order_lines l on l.order_id = o.id left join products p on p.id = l.product_id
   group by 1, 2, 3
   """;

    /** Each has an order, a customer, a product and any number to choose from. */
    private static final List<String> CHANGES = List.of(
            "insert into orders values (%1$d, %2$d, 'new') on conflict (id) do update set customer_id = %2$d",
            "insert into order_lines values (%1$d, %4$d %% 12, 'p%3$d', %4$d) on conflict (order_id, line_no) do update set product_id = 'p%3$d'",
            "insert into customers values (%2$d, 'Café %4$d') on conflict (id) do update set full_name = 'Renamed %4$d'",
            "insert into products values ('p%3$d', 'Tea %4$d') on conflict (id) do update set name = 'Jam %4$d'",
            "update orders set status = 's%4$d' where customer_id = %2$d",
            "update orders set id = %4$d where id = %1$d and not exists (select from orders where id = %4$d)",
            "update order_lines set order_id = %4$d where order_id = %1$d and not exists (select from order_lines where order_id = %4$d)",
            "delete from orders where id = %1$d",
            "delete from order_lines where order_id = %1$d and line_no %% 2 = 0",
            "delete from customers where id = %2$d and %4$d < 40",
            "delete from products where id = 'p%3$d' and %4$d < 40");

    private final Documents.Search search = new Documents.Search();
    private final Random random = new Random(1);

    @Test
    void documentsEqualTheDatabasesOwnJoinUnderRandomTransactions() throws Exception {
        Kafka kafka = Kafka.shared();
        kafka.create(3, Documents.TABLES.stream().map(table -> "shop." + table).toArray(String[]::new));
        try (Connection server = Connect.open("postgres");
                Statement sql = server.createStatement()) {
            sql.execute("create database live");
        }
        try (Connection database = Connect.open("live");
                Statement sql = database.createStatement();
                App app = Documents.in(App.on(kafka, Documents.class), search)) {
            sql.execute("""
     create table customers (id bigint primary key, full_name text);
     create table products (id text primary key, name text);
     create table orders (id integer primary key, customer_id bigint, status text);
     create table order_lines (order_id integer, line_no integer, product_id text, quantity integer, primary key (order_id, line_no));
     """);
            change(sql, 200);
            try (Jvm connect = Connect.start(kafka, "live", Map.of("live", """
transforms=route
transforms.route.type=org.apache.kafka.connect.transforms.RegexRouter
transforms.route.regex=live.public.(.*)
transforms.route.replacement=shop.$1
"""))) {
                app.start();
                for (int round = 0; round < 3; round++) {
                    change(sql, 300);
                    awaitJoin(sql, app);
                }
                app.close();
                change(sql, 100);
                awaitJoin(sql, app.start());
                assertThat(connect.process().isAlive()).isTrue();
            }
        }
    }

    /** One in ten is rolled back. */
    private void change(Statement sql, int transactions) throws SQLException {
        for (int count = 0; count < transactions; count++) {
            sql.execute("begin");
            int order = random.nextInt(200);
            for (int left = random.nextInt(6); left >= 0; left--) {
                sql.execute(CHANGES.get(random.nextInt(random.nextBoolean() ? 2 : CHANGES.size()))
                        .formatted(order, random.nextInt(20), random.nextInt(20), random.nextInt(200)));
            }
            sql.execute(random.nextInt(10) == 0 ? "rollback" : "commit");
        }
    }

    private void awaitJoin(Statement sql, App app) throws SQLException {
        Map<Integer, Documents.Document> joined = new HashMap<>();
        for (ResultSet row = sql.executeQuery(JOIN); row.next(); ) {
            joined.put(row.getInt(1), new Documents.Document(row.getString(2), row.getString(3), row.getString(4)));
        }
        assertThat(joined).hasSizeGreaterThan(50);
        eventually(() -> assertThat(search.rows).isEqualTo(joined));
        assertThat(app.bean(DeadLetters.class).find(DeadLetterQuery.all())).isEmpty();
    }
}
