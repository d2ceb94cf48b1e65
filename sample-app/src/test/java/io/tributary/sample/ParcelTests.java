package io.tributary.sample;

import static org.assertj.core.api.Assertions.assertThat;

import io.tributary.deadletter.DeadLetter;
import io.tributary.test.Scenario;
import io.tributary.test.TributaryTest;
import java.math.BigDecimal;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;

@TributaryTest(Parcels.class)
class ParcelTests {
    @Autowired
    Scenario scenario;

    @Test
    void aParcelIsPricedByItsBand() {
        scenario.send("bands", "light", new Parcels.Band(0, 1_000, BigDecimal.ONE));
        scenario.send("parcels", "p-1", new Parcels.Parcel(999));
        scenario.send("parcels", "p-2", new Parcels.Parcel(1_000));

        assertThat(scenario.values("postage", Parcels.Postage.class))
                .containsExactly(new Parcels.Postage(999, BigDecimal.ONE));
        assertThat(scenario.deadLetters()).extracting(DeadLetter::keyText).containsExactly("p-2");
    }
}
