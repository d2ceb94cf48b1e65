import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.TableEnvironment;

/** The benchmark's view in Flink's SQL. Java runs it from source, with the broker, the run's id and a folder for checkpoints. */
public final class FlinkView {

    private static final String FLIGHT = "`date` STRING, carrier STRING, number INT, tailnum STRING, origin STRING,"
            + " dest STRING, depDelay INT, distance INT";

    public static void main(String[] arguments) throws Exception {
        Configuration settings = new Configuration();
        settings.setString("parallelism.default", "1");
        settings.setString("execution.checkpointing.interval", "1s");
        settings.setString("execution.checkpointing.dir", "file://" + arguments[2]);
        settings.setString("execution.checkpointing.incremental", "true");
        settings.setString("state.backend.type", arguments[3]);
        settings.setString("taskmanager.memory.managed.size", "512m");
        settings.setString("restart-strategy.type", "none");
        settings.setString("rest.bind-address", "127.0.0.1");
        settings.setString("jobmanager.bind-host", "127.0.0.1");
        settings.setString("taskmanager.bind-host", "127.0.0.1");
        TableEnvironment tables = TableEnvironment.create(settings);

        String create =
                """
                CREATE TABLE %%s (id STRING, %%s, PRIMARY KEY (id) NOT ENFORCED) WITH (
                  'connector' = 'upsert-kafka', 'topic' = '%2$s%%s', 'properties.bootstrap.servers' = '%1$s',
                  'key.format' = 'raw', 'value.format' = 'json', 'value.fields-include' = 'EXCEPT_KEY',
                  'properties.isolation.level' = 'read_committed', 'properties.batch.size' = '262144',
                  'properties.transaction.timeout.ms' = '600000', 'sink.delivery-guarantee' = 'exactly-once',
                  'sink.transactional-id-prefix' = '%2$s')
                """
                        .formatted(arguments[0], arguments[1]);
        tables.executeSql(create.formatted("flights", FLIGHT, ".flights"));
        tables.executeSql(create.formatted("airlines", "name STRING", ".airlines"));
        tables.executeSql(create.formatted("airports", "name STRING", ".airports"));
        tables.executeSql(create.formatted("planes", "seats INT", ".planes"));
        tables.executeSql(
                create.formatted("results", "flight ROW<" + FLIGHT + ">, airline STRING, airport STRING, seats INT", ""));
        tables.executeSql(
                        """
                        INSERT INTO results
                        SELECT f.id, ROW(f.`date`, f.carrier, f.number, f.tailnum, f.origin, f.dest, f.depDelay, f.distance),
                          c.name, a.name, p.seats
                        FROM flights f
                        JOIN airlines c ON f.carrier = c.id
                        JOIN airports a ON f.dest = a.id
                        LEFT JOIN planes p ON f.tailnum = p.id
                        ON CONFLICT DO DEDUPLICATE
                        """)
                .await();
    }
}
