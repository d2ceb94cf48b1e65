package io.tributary.format;

import java.util.HexFormat;
import java.util.Map;
import java.util.TreeMap;
import org.springframework.core.io.support.PropertiesLoaderUtils;
import org.springframework.util.function.ThrowingSupplier;

/** The samples in {@code formats}, one file for each released version. Add to them; never change one. */
public enum Pinned {
    FIRST("v1"),
    SECOND("v2"),
    THIRD("v3");

    private final String file;

    Pinned(String version) {
        file = "formats/" + version + ".properties";
    }

    public Map<Object, Object> all() {
        return new TreeMap<>(ThrowingSupplier.of(() -> PropertiesLoaderUtils.loadAllProperties(file))
                .get());
    }

    public byte[] bytes(String name) {
        return HexFormat.of().parseHex((String) all().get(name));
    }
}
