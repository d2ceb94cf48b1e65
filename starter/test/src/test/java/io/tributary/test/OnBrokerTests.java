package io.tributary.test;

import org.springframework.kafka.test.context.EmbeddedKafka;

@EmbeddedKafka
class OnBrokerTests extends ScenarioContract {}
