package io.tributary.shape;

import static io.tributary.shape.ChainModel.anyRow;
import static io.tributary.shape.ChainModel.apply;
import static io.tributary.shape.ChainModel.labelled;
import static io.tributary.shape.ChainModel.link;
import static io.tributary.shape.ChainModel.pairs;
import static io.tributary.shape.ChainModel.settle;
import static io.tributary.shape.ChainModel.some;
import static io.tributary.shape.ChainModel.table;
import static org.assertj.core.api.Assertions.assertThat;

import io.tributary.shape.Beans.Row;
import io.tributary.testing.Driver;
import io.tributary.testing.Message;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Random chains over random upserts and deletes, against a model that knows only maps and lists. */
class ChainModelTests {

    static IntStream seeds() {
        return IntStream.range(0, 30);
    }

    /** Every step keeps its keys, so the end must be what the steps make of the final table. */
    @ParameterizedTest
    @MethodSource("seeds")
    void aChainOverATableEqualsARecomputation(int seed) {
        Random random = new Random(seed);
        List<String> chain = some(random, "copy", "large", "maybe", "labelled", "sums");
        Map<String, Row> model = new HashMap<>();
        try (Driver driver = drive(chain, random, " on-delete=pass")) {
            for (int count = 0; count < 60; count++) {
                String key = "k" + random.nextInt(8);
                Row row = random.nextInt(4) == 0 ? null : anyRow(random);
                model.compute(key, (same, old) -> row);
                driver.send("app-in", key, row == null ? null : Beans.row(row.group(), row.amount()));
            }
            settle(driver, chain);

            assertThat(table(driver.read("app-out")))
                    .as("%s", chain)
                    .containsExactlyInAnyOrderElementsOf(pairs(apply(chain, List.copyOf(model.entrySet()))));
        }
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void aChainOverAStreamGivesEachResultOnce(int seed) {
        Random random = new Random(seed);
        List<String> chain =
                some(random, "copy new-key=group", "large", "maybe new-key-mapper=keyAndGroup", "labelled", "split");
        List<Map.Entry<String, Row>> sent = new ArrayList<>();
        try (Driver driver = drive(chain, random, " route-by=group routes=a=out-a")) {
            for (int count = 0; count < 40; count++) {
                String key = "k" + random.nextInt(8);
                Row row = anyRow(random);
                sent.add(Map.entry(key, row));
                driver.send("app-in", key, Beans.row(row.group(), row.amount())).send("app-in", key, null);
            }
            settle(driver, chain);

            Map<Boolean, List<Map.Entry<String, Row>>> routed = apply(chain, sent).stream()
                    .collect(Collectors.partitioningBy(
                            one -> one.getValue().group().equals("a")));
            assertThat(driver.read("app-out"))
                    .as("%s", chain)
                    .extracting(Message::pair)
                    .containsExactlyInAnyOrderElementsOf(pairs(routed.get(false)));
            assertThat(driver.pairs("out-a")).containsExactlyInAnyOrderElementsOf(pairs(routed.get(true)));
        }
    }

    private static Driver drive(List<String> chain, Random random, String last) {
        return labelled(Beans.offline(link(chain, random, last)).drive(), chain);
    }
}
