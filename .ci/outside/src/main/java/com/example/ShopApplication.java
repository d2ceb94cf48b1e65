package com.example;

import io.tributary.function.StreamFunction;
import io.tributary.join.GlobalJoin;
import io.tributary.table.GlobalTable;
import io.tributary.table.GlobalTables;
import java.util.function.Function;
import org.apache.kafka.streams.kstream.ValueJoinerWithStreamAndMappedKey;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;

@SpringBootApplication
public class ShopApplication {

    public static void main(String[] arguments) {
        SpringApplication.run(ShopApplication.class, arguments);
    }

    // README
}
