package io.tributary.sample;

import java.math.BigDecimal;
import java.util.List;
import org.springframework.context.annotation.Profile;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** Reads what the sink has written to the database. */
@RestController
@Profile("!client")
record SalesQueries(JdbcClient database) {

    @GetMapping("/sales")
    List<Sales> sales() {
        return database.sql("select country, net from sales order by country")
                .query(Sales.class)
                .list();
    }

    record Sales(String country, BigDecimal net) {}
}
