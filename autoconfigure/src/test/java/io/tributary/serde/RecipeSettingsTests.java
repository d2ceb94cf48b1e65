package io.tributary.serde;

import static io.tributary.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.tributary.table.GlobalTable;
import io.tributary.table.GlobalTables;
import io.tributary.testing.App;
import io.tributary.testing.Connect;
import io.tributary.testing.Jvm;
import io.tributary.testing.Kafka;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Statement;
import java.sql.Timestamp;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The connector settings that the manual gives, on real databases, with the columns that are hard to capture. */
@Tag("debezium")
class RecipeSettingsTests {

    private final Kafka kafka = Kafka.shared();

    @Test
    void eachColumnArrivesAsTheDatabaseHasIt() throws Exception {
        kafka.create(2, "pg.public.hard", "usual.public.hard", "my.recipe.hard", "my");
        App app = App.on(kafka, Tables.class)
                .with(
                        "tributary.topics[usual.public.hard].format=debezium",
                        "tributary.topics[pg.public.hard].format=debezium",
                        "tributary.topics[my.recipe.hard].format=debezium");
        try (Connection server = Connect.open("postgres");
                Statement create = server.createStatement()) {
            create.execute("create database recipe");
        }
        try (Connection postgres = Connect.open("recipe");
                Statement pg = postgres.createStatement();
                Connection mysql = Connect.openMySql();
                Statement my = mysql.createStatement();
                app) {
            pg.execute("""
       create table hard (id int primary key, discount int default 10, units numeric(8,0), took interval, until timestamptz, ends timestamp, day date, since date,
         members int[], rules jsonb);
       alter table hard replica identity full, alter members set storage external;
       insert into hard select 1, null, 1234, '3 days 04:05:06.78', 'infinity', 'infinity', 'infinity', '-infinity', array_agg(n), '{"language":"nl"}' from generate_series(1, 900) n;
       """);
            my.execute("""
       create database recipe;
       create table recipe.hard (id bigint unsigned primary key, discount int default 10, public_id binary(16), is_active tinyint(1), flags bit(16), tags set('trade','vip'),
         rules json, price decimal(10,2), units decimal(8,0), lead_time time, seen datetime(6));
       insert into recipe.hard values (1, null, uuid_to_bin('fedcba98-7654-4321-8fed-cba987654321'), 1, 258, 'trade,vip', '{"language":"nl"}', -26588.24, 1234, '48:00:00', '2026-01-02 03:04:05.123456');
       """);
            try (Jvm connect = Connect.start(
                    kafka,
                    "recipe",
                    Map.of("usual", "", "pg", recipe("PostgreSQL"), "my", Connect.toMySql(kafka) + recipe("MySQL")))) {
                Tables tables = app.start().bean(Tables.class);
                eventually(() -> assertThat(tables.postgres.find(1)).contains(postgresRow(1234)));
                eventually(() -> assertThat(tables.onDefaults.find(1))
                        .contains(new Ends(LocalDateTime.MAX, LocalDate.MAX, LocalDate.MIN)));
                eventually(() -> assertThat(tables.mysql.find(BigInteger.ONE)).contains(mySqlRow(BigInteger.ONE)));

                BigInteger large = new BigInteger("18446744073709551610");
                pg.execute("update hard set units = 5");
                my.execute("update recipe.hard set id = " + large);

                eventually(() -> assertThat(tables.postgres.find(1)).contains(postgresRow(5)));
                eventually(() -> assertThat(tables.mysql.find(large)).contains(mySqlRow(large)));
                eventually(() -> assertThat(tables.mysql.find(BigInteger.ONE)).isEmpty());
                assertThat(connect.process().isAlive()).isTrue();
            }
        }
    }

    /** The settings for all databases, and then those under this one's heading. */
    private static String recipe(String database) throws IOException {
        String page = Files.readString(Path.of("../docs/databases.md"));
        return Stream.of(page, page.substring(page.indexOf("### " + database)))
                .map(from -> from.split("```(properties)?", 3)[1])
                .collect(Collectors.joining());
    }

    private static PostgresRow postgresRow(int units) {
        return new PostgresRow(
                null,
                units,
                Duration.parse("P3DT4H5M6.78S"),
                Instant.MAX,
                LocalDateTime.MAX,
                LocalDate.MAX,
                LocalDate.MIN,
                IntStream.rangeClosed(1, 900).boxed().toList(),
                new Rules("nl"));
    }

    private static MySqlRow mySqlRow(BigInteger id) {
        return new MySqlRow(
                id,
                null,
                UUID.fromString("fedcba98-7654-4321-8fed-cba987654321"),
                true,
                258,
                Set.of("trade", "vip"),
                new Rules("nl"),
                new BigDecimal("-26588.24"),
                1234,
                Duration.ofDays(2),
                Timestamp.from(Instant.parse("2026-01-02T03:04:05.123456Z")));
    }

    record Rules(String language) {}

    record Ends(LocalDateTime ends, LocalDate day, LocalDate since) {}

    record PostgresRow(
            Integer discount,
            int units,
            Duration took,
            Instant until,
            LocalDateTime ends,
            LocalDate day,
            LocalDate since,
            List<Integer> members,
            Rules rules) {}

    record MySqlRow(
            BigInteger id,
            Integer discount,
            UUID publicId,
            boolean active,
            int flags,
            Set<String> tags,
            Rules rules,
            BigDecimal price,
            int units,
            Duration leadTime,
            Timestamp seen) {}

    static class Tables {
        final GlobalTable<Integer, PostgresRow> postgres;
        final GlobalTable<BigInteger, MySqlRow> mysql;
        final GlobalTable<Integer, Ends> onDefaults;

        Tables(GlobalTables tables) {
            onDefaults = tables.table("usual.public.hard", Integer.class, Ends.class);
            postgres = tables.table("pg.public.hard", Integer.class, PostgresRow.class);
            mysql = tables.table("my.recipe.hard", BigInteger.class, MySqlRow.class);
        }
    }
}
