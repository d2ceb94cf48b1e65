package io.tributary.command.internal.handler;

import io.tributary.internal.SagaHeaders;
import io.tributary.internal.storage.FrameReader;
import io.tributary.internal.storage.StoredFormat;
import io.tributary.runtime.internal.records.CheckedRecord;
import io.tributary.runtime.internal.records.Sink;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.kafka.common.header.Headers;

/** A command that a handler sends, now or later. */
record SentCommand(String topic, byte[] key, byte[] value, Headers headers) {

    private static final StoredFormat FORMAT = new StoredFormat("command that a handler sends", 1);

    static SentCommand fromBytes(byte[] bytes) {
        FrameReader frame = FORMAT.reader(bytes);
        return new SentCommand(frame.text(), frame.bytes(), frame.bytes(), frame.headers());
    }

    byte[] toBytes() {
        return FORMAT.writer()
                .text(topic)
                .bytes(key)
                .bytes(value)
                .headers(headers)
                .toBytes();
    }

    /** Throws if the topic would refuse it. */
    CheckedRecord to(Sink sink, long now) {
        Headers deeper = SagaHeaders.deeper(headers);
        Stream.of(SagaHeaders.TIMER, SagaHeaders.OTHERWISE)
                .map(headers::lastHeader)
                .filter(Objects::nonNull)
                .forEach(deeper::add);
        return new CheckedRecord(
                sink, new Sink(sink.node(), sink.topic(), sink.limits()).record(key, value, now, deeper));
    }
}
