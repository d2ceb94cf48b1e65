package io.tributary.view;

import static io.tributary.view.ViewModel.json;

import io.tributary.aggregate.TableAggregate;
import io.tributary.aggregate.TableAggregator;
import io.tributary.aggregate.TableAggregators;
import io.tributary.function.StreamFunction;
import io.tributary.join.GlobalJoin;
import io.tributary.join.JoinType;
import io.tributary.table.GlobalTable;
import io.tributary.table.GlobalTables;
import io.tributary.table.TableIndex;
import io.tributary.view.ViewModel.Document;
import io.tributary.view.ViewModel.Draft;
import io.tributary.view.ViewModel.Index;
import io.tributary.view.ViewModel.Item;
import io.tributary.view.ViewModel.Line;
import io.tributary.view.ViewModel.Named;
import io.tributary.view.ViewModel.Order;
import io.tributary.view.ViewModel.Rate;
import io.tributary.view.ViewModel.Zone;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.kafka.streams.kstream.ValueJoiner;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.context.annotation.Bean;
import org.springframework.util.Assert;

/** The steps that {@link ViewModel} describes. */
class ModelSteps {

    @Bean
    @GlobalJoin(from = "${app}-orders", table = "${app}-customers", mappedKey = "customer", follow = true)
    ValueJoiner<Order, Named, Draft> withCustomer() {
        return (order, customer) -> new Draft(order, customer.name(), List.of());
    }

    @Bean
    @GlobalJoin(
            after = "withCustomer",
            table = "${app}-lines",
            mappedKey = "order.id",
            rowKey = "order",
            type = JoinType.LEFT,
            follow = true)
    ValueJoiner<Draft, List<Line>, Draft> withLines() {
        return (draft, lines) -> new Draft(draft.order(), draft.customer(), lines == null ? List.of() : lines);
    }

    @Bean
    @StreamFunction(after = "withLines", follow = true, to = "${app}-documents")
    Function<Draft, Document> document(GlobalTables tables, Index index, @Value("${app}") String app) {
        GlobalTable<String, Named> products = tables.table(app + "-products", String.class, Named.class);
        TableIndex<Void, Rate> rates =
                tables.table(app + "-rates", String.class, Rate.class).index("", Void.class, "from", null);
        TableIndex<String, Zone> zones =
                tables.table(app + "-zones", String.class, Zone.class).index("prefix", String.class);
        return draft -> {
            Order order = draft.order();
            List<String> items = draft.lines().stream()
                    .map(line -> products.find(line.product()).map(Named::name).orElse("?"))
                    .toList();
            Assert.state(!items.contains("bad"), "bad product");
            index.service.call("document");
            return new Document(
                    order.id(),
                    order.version(),
                    draft.customer(),
                    items,
                    rates.findAt(null, order.day()).stream()
                            .findFirst()
                            .map(Rate::percent)
                            .orElse(-1),
                    zones.findByLongestPrefix(order.code()).stream()
                            .findFirst()
                            .map(Zone::name)
                            .orElse("?"));
        };
    }

    @Bean
    @StreamFunction(after = "document", batch = 5, concurrency = 2)
    Consumer<Map<String, @Nullable Document>> save(Index index) {
        return documents -> {
            index.service.call("save");
            Assert.state(!index.refuses || !documents.containsKey("o1"), "refused");
            documents.forEach((key, document) -> index.rows.compute(key, (same, before) -> json(document)));
        };
    }

    @Bean
    @TableAggregate(after = "document", groupBy = "customer", to = "${app}-totals")
    TableAggregator<String, Document, BigDecimal> total() {
        return TableAggregators.sum(
                document -> BigDecimal.valueOf(document.items().size()));
    }

    @Bean
    @StreamFunction(after = "document", follow = true, flatten = true, newKey = "id")
    Function<Document, List<Item>> items() {
        return Document::split;
    }

    @Bean
    @GlobalJoin(after = "items", table = "${app}-customers", mappedKey = "buyer", follow = true, to = "${app}-items")
    ValueJoiner<Item, Named, String> withBuyer() {
        return (item, buyer) -> item.name() + " for " + buyer.name();
    }
}
