package io.tributary.format;

import java.util.HexFormat;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import org.springframework.core.io.support.PropertiesLoaderUtils;
import org.springframework.util.function.ThrowingSupplier;

/** The samples in {@code formats/v1.properties}. Add to them; never change one. */
public final class Pinned {

    private static final Properties SAMPLES = ThrowingSupplier.of(
                    () -> PropertiesLoaderUtils.loadAllProperties("formats/v1.properties"))
            .get();

    private Pinned() {}

    public static Map<Object, Object> all() {
        return new TreeMap<>(SAMPLES);
    }

    public static byte[] bytes(String name) {
        return HexFormat.of().parseHex(SAMPLES.getProperty(name));
    }
}
