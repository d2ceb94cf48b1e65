package io.tributary.testing;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Kafka Connect with Debezium, on the databases that {@code .ci/debezium/run} has started. */
public final class Connect {

    private static final int PORT = Integer.getInteger("postgres.port", 0);

    private static final int MYSQL_PORT = Integer.getInteger("mysql.port", 0);

    private Connect() {}

    public static Connection openMySql() throws SQLException {
        return DriverManager.getConnection(
                "jdbc:mysql://127.0.0.1:" + MYSQL_PORT + "/?user=root&allowMultiQueries=true");
    }

    /** The settings that turn a connector to MySQL. */
    public static String toMySql(Kafka kafka) {
        return """
   connector.class=io.debezium.connector.mysql.MySqlConnector
   database.port=%d
   database.user=root
   database.server.id=7
   schema.history.internal.kafka.bootstrap.servers=%s
   schema.history.internal.kafka.topic=%s
   """.formatted(MYSQL_PORT, kafka.address(), Kafka.unique("history"));
    }

    public static Connection open(String database) throws SQLException {
        return DriverManager.getConnection("jdbc:postgresql://127.0.0.1:" + PORT + "/" + database + "?user=postgres");
    }

    /** Each connector is given as its name, which is also its topics' prefix, and its settings beyond the defaults. */
    public static Jvm start(Kafka kafka, String database, Map<String, String> connectors) throws IOException {
        Path folder = Scratch.directory();
        List<String> files =
                new ArrayList<>(List.of(Files.writeString(folder.resolve("worker.properties"), """
    bootstrap.servers=%s
    listeners=http://127.0.0.1:%d
    key.converter=org.apache.kafka.connect.json.JsonConverter
    value.converter=org.apache.kafka.connect.json.JsonConverter
    offset.storage.file.filename=%s
    plugin.discovery=service_load
    """.formatted(
                                        kafka.address(), Broker.freePort(), folder.resolve("offsets")))
                        .toString()));
        for (Map.Entry<String, String> connector : connectors.entrySet()) {
            files.add(Files.writeString(folder.resolve(connector.getKey() + ".properties"), """
    name=%1$s
    topic.prefix=%1$s
    slot.name=%1$s
    publication.name=%1$s
    connector.class=io.debezium.connector.postgresql.PostgresConnector
    plugin.name=pgoutput
    database.hostname=127.0.0.1
    database.port=%2$d
    database.user=postgres
    database.dbname=%3$s
    %4$s
    """.formatted(
                                    connector.getKey(), PORT, database, connector.getValue()))
                    .toString());
        }
        return new Jvm(
                "connect",
                "../target/connect/*",
                List.of("-Xmx512m"),
                "org.apache.kafka.connect.cli.ConnectStandalone",
                files);
    }
}
