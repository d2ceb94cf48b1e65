package io.tributary.table;

import static org.assertj.core.api.Assertions.assertThat;

import io.tributary.testing.App;
import io.tributary.testing.Driver;
import io.tributary.testing.Shop;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

class RowCacheTests {

    @ParameterizedTest
    @CsvSource({",true,false", "true,true,true", "false,false,false"})
    void recordsAreSharedAndOtherTypesDecodedAfreshUnlessToldOtherwise(
            Boolean setting, boolean recordsShared, boolean treesShared) {
        App app = setting == null
                ? App.offline(Shop.class)
                : App.offline(Shop.class).with("tributary.topics.app-customers.table.share-rows=" + setting);
        try (Driver driver = app.drive()) {
            GlobalTable<String, Shop.Customer> records =
                    app.bean(GlobalTables.class).table("app-customers", String.class, Shop.Customer.class);
            GlobalTable<String, JsonNode> trees =
                    app.bean(GlobalTables.class).table("app-customers", String.class, JsonNode.class);
            assertThat(records.find("c1")).isEmpty();
            driver.send("app-customers", "c1", Shop.ADA);

            assertThat(isShared(records)).isEqualTo(recordsShared);
            assertThat(isShared(trees)).isEqualTo(treesShared);

            driver.send("app-customers", "c1", null);
            assertThat(records.find("c1")).isEmpty();
            assertThat(trees.find("c1")).isEmpty();
        }
    }

    private static boolean isShared(GlobalTable<String, ?> table) {
        Object first = table.find("c1").orElseThrow();
        return first == table.find("c1").orElseThrow();
    }
}
