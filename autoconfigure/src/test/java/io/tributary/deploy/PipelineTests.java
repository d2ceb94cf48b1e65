package io.tributary.deploy;

import static io.tributary.shape.Beans.offline;
import static org.assertj.core.api.Assertions.assertThat;

import io.tributary.plan.internal.config.PipelineConfigs;
import io.tributary.testing.App;
import io.tributary.topology.Steps;
import org.junit.jupiter.api.Test;

class PipelineTests {
    @Test
    void thePlanIsAStableText() {
        try (App app = offline("labelled from=in pipeline=totals", "sums after=labelled to=sums", "copy from=in to=out")
                .start()) {
            assertThat(app.bean(Steps.class).plan()).isEqualTo("""
       pipeline app, at least once
         Function 'copy'
           from in
           to out
       pipeline app.totals, exactly once
         Join 'labelled'
           from in
           table app-labels
           takes deletes
         Aggregate 'sums'
           after labelled
           to sums
           state app-sums.changes-repartition
           state app-sums.due-changelog
           state app-sums.rows-changelog
           state app-sums.totals-changelog
           takes deletes
       """);
        }
    }

    @Test
    void aPipelineHasTheApplicationsSettingsItsOwnAndTheDefaultsOfItsStepsAlone() {
        try (App app = offline("ledger events=events pipeline=desk", "copy from=in to=out")
                .streams("num.stream.threads=2", "num.standby.replicas=1")
                .with("tributary.pipelines.desk.properties.num.stream.threads=3")
                .start()) {
            PipelineConfigs configs = app.bean(PipelineConfigs.class);

            assertThat(configs.of("desk").values())
                    .containsEntry("application.id", "app.desk")
                    .containsEntry("num.stream.threads", 3)
                    .containsEntry("num.standby.replicas", 1);
            assertThat(configs.main().values())
                    .containsEntry("num.stream.threads", 2)
                    .containsEntry("processing.guarantee", "at_least_once")
                    .containsEntry("poll.ms", 100L);
        }
    }

    @Test
    void mistakesFailStartup() {
        assertThat(offline("copy from=in", "seen after=copy pipeline=p").failure())
                .contains("is not the first step of its chain");
        assertThat(offline("seen from=in pipeline=dispatcher").failure())
                .contains("cannot be part of an application id");
        assertThat(offline("seen from=in pipeline=p")
                        .with("tributary.pipelines.q.properties.poll.ms=1")
                        .failure())
                .contains("tributary.pipelines.q", "Use one of: p.");
        assertThat(offline("seen from=in pipeline=p")
                        .with("tributary.pipelines.p.properties.application.id=x")
                        .failure())
                .contains("sets application.id");
        assertThat(offline("seen from=in", "saved from=in state-name=seen").failure())
                .contains("would share the name 'seen'");
    }
}
