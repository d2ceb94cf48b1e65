package io.tributary.view;

import io.tributary.function.StreamFunction;
import io.tributary.join.GlobalJoin;
import io.tributary.table.GlobalTable;
import io.tributary.table.GlobalTables;
import io.tributary.table.TableIndex;
import io.tributary.testing.App;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.streams.kstream.ValueJoiner;
import org.jspecify.annotations.Nullable;
import org.springframework.context.annotation.Bean;

/** An order's document over four captured tables, kept in a map by a bulk sink. */
class Documents {

    static final List<String> TABLES = List.of("orders", "customers", "order_lines", "products");

    static App in(App app, Search search) {
        return app.withBean(search)
                .with(TABLES.stream()
                        .map(table -> "tributary.topics[shop." + table + "].format=debezium")
                        .toArray(String[]::new));
    }

    @Bean
    @GlobalJoin(
            from = "shop.orders",
            table = "shop.customers",
            mappedKey = "customerId",
            follow = true,
            settle = "100ms")
    ValueJoiner<Order, Customer, Document> withCustomer() {
        return (order, customer) -> new Document(order.status(), customer.fullName(), "");
    }

    @Bean
    @StreamFunction(after = "withCustomer", follow = true)
    BiFunction<Integer, Document, Document> document(GlobalTables tables) {
        GlobalTable<String, Product> products = tables.table("shop.products", String.class, Product.class);
        TableIndex<Integer, Line> lines =
                tables.table("shop.order_lines", LineKey.class, Line.class).index("orderId", Integer.class);
        return (id, so) -> so.with(lines.findAll(id).stream()
                .sorted(Comparator.comparingInt(Line::lineNo))
                .map(line -> line.quantity() + " "
                        + products.find(line.productId()).map(Product::name).orElse("?")));
    }

    @Bean
    @StreamFunction(after = "document", batch = 500, concurrency = 4)
    Consumer<Map<Integer, @Nullable Document>> save(Search search) {
        return search::bulk;
    }

    static final class Search {
        final Map<Integer, Document> rows = new ConcurrentHashMap<>();

        void bulk(Map<Integer, Document> documents) {
            documents.forEach((id, document) -> rows.compute(id, (same, before) -> document));
        }
    }

    record Order(long customerId, String status) {}

    record Customer(String fullName) {}

    record Product(String name) {}

    record LineKey(int orderId, int lineNo) {}

    record Line(int orderId, int lineNo, String productId, int quantity) {}

    record Document(String status, String customer, String lines) {
        Document with(Stream<String> items) {
            return new Document(status, customer, items.collect(Collectors.joining(", ")));
        }
    }
}
