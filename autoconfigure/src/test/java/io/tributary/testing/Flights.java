package io.tributary.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.tributary.join.GlobalJoin;
import io.tributary.join.JoinType;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.GZIPInputStream;
import org.apache.kafka.streams.kstream.ValueJoiner;
import org.springframework.context.annotation.Bean;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Four joins over the flights that left New York in January 2013, read from the folder in {@code flights.dir}. */
public class Flights {

    public static Path folder() {
        String folder = System.getProperty("flights.dir", "");
        assumeTrue(!folder.isBlank(), "Skipped: set -Dflights.dir to the folder with the flights data");
        return Path.of(folder);
    }

    public static JsonNode expected() {
        return JsonMapper.shared().readTree(folder().resolve("expected-january.json"));
    }

    /** Each line's key and JSON. */
    public static List<String[]> lines(String file) {
        try (InputStream in = Files.newInputStream(folder().resolve(file))) {
            return new String((file.endsWith(".gz") ? new GZIPInputStream(in) : in).readAllBytes(), UTF_8)
                    .lines()
                    .map(line -> line.split("\t", 2))
                    .toList();
        } catch (IOException ex) {
            throw new UncheckedIOException(ex);
        }
    }

    /** Creates and fills the table topics. */
    public static void loadTables(Kafka kafka, String prefix) {
        for (String table : List.of("airlines", "airports", "planes")) {
            kafka.create(3, prefix + table);
            kafka.sendAll(lines(table + ".tsv").stream().map(line -> Message.record(prefix + table, line[0], line[1])));
        }
    }

    @Bean
    @GlobalJoin(from = "${app}-flights", table = "${app}-airlines", mappedKey = "carrier")
    public ValueJoiner<Flight, Airline, Enriched> withAirline() {
        return (flight, airline) -> new Enriched(flight, airline.name(), 0, null);
    }

    @Bean
    @GlobalJoin(after = "withAirline", table = "${app}-airports", mappedKey = "flight.origin")
    public ValueJoiner<Enriched, Airport, Enriched> withOrigin() {
        return (so, origin) -> new Enriched(so.flight(), so.airline(), -origin.altitude(), null);
    }

    @Bean
    @GlobalJoin(after = "withOrigin", table = "${app}-airports", mappedKey = "flight.dest")
    public ValueJoiner<Enriched, Airport, Enriched> withDestination() {
        return (so, destination) -> new Enriched(so.flight(), so.airline(), so.climb() + destination.altitude(), null);
    }

    @Bean
    @GlobalJoin(
            after = "withDestination",
            table = "${app}-planes",
            mappedKey = "flight.tailnum",
            type = JoinType.LEFT,
            to = "${app}-enriched")
    public ValueJoiner<Enriched, Plane, Enriched> withPlane() {
        return (so, plane) -> new Enriched(so.flight(), so.airline(), so.climb(), plane == null ? null : plane.seats());
    }

    public record Flight(
            String date,
            String carrier,
            int number,
            String tailnum,
            String origin,
            String dest,
            Integer depDelay,
            int distance) {}

    public record Airline(String name) {}

    public record Airport(String name, double lat, double lon, int altitude, String timeZone) {}

    public record Plane(String manufacturer, String model, Integer year, int seats) {}

    public record Enriched(Flight flight, String airline, int climb, Integer seats) {}
}
