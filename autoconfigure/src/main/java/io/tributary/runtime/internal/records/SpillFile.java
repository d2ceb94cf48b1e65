package io.tributary.runtime.internal.records;

import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.UUID;
import org.springframework.util.Assert;
import org.springframework.util.function.ThrowingConsumer;
import org.springframework.util.function.ThrowingSupplier;

/** Values that do not fit on the heap. The file is deleted when the last of them is, and at the latest when the process ends. */
final class SpillFile {

    private static final int FULL = 32 << 20;

    private final FileChannel channel;
    private int end;
    private int values;
    private int liveBytes;

    SpillFile(Path directory) {
        channel = ThrowingSupplier.of(() -> FileChannel.open(
                        Files.createDirectories(directory).resolve("tributary-held-" + UUID.randomUUID()),
                        StandardOpenOption.CREATE_NEW,
                        StandardOpenOption.READ,
                        StandardOpenOption.WRITE,
                        StandardOpenOption.DELETE_ON_CLOSE))
                .get();
    }

    boolean hasRoom() {
        return channel.isOpen() && end < FULL;
    }

    /** Returns where the value starts. */
    int append(byte[] value) {
        int start = end;
        ByteBuffer bytes = ByteBuffer.wrap(value);
        while (bytes.hasRemaining()) {
            end += ThrowingSupplier.of(() -> channel.write(bytes, end)).get();
        }
        values++;
        liveBytes += value.length;
        return start;
    }

    byte[] read(int start, int length) {
        ByteBuffer bytes = ByteBuffer.allocate(length);
        while (bytes.hasRemaining()) {
            Assert.state(
                    ThrowingSupplier.of(() -> channel.read(bytes, start + bytes.position()))
                                    .get()
                            >= 0,
                    "A file of held records is cut short");
        }
        return bytes.array();
    }

    /** Whether it takes no more values, and is mostly space that those which are left keep from being freed. */
    boolean isSparse() {
        return values > 0 && end >= FULL && liveBytes < end / 4;
    }

    void release(int length) {
        liveBytes -= length;
        if (--values == 0) {
            ThrowingConsumer.of(FileChannel::close).accept(channel);
        }
    }
}
