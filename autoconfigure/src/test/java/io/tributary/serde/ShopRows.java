package io.tributary.serde;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.Timestamp;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.Year;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.beans.BeanUtils;
import org.springframework.core.ResolvableType;
import org.springframework.core.convert.support.DefaultConversionService;
import org.springframework.util.ClassUtils;
import org.springframework.util.StringUtils;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.MissingNode;

/** The tables of the captured shop, as a user would declare them. */
final class ShopRows {
    private ShopRows() {}

    enum Tier {
        STANDARD,
        GOLD,
        KEY_ACCOUNT
    }

    enum Tag {
        TRADE,
        EXPORT,
        VIP
    }

    enum Status {
        NEW,
        PAID,
        SHIPPED,
        CANCELLED
    }

    record Preferences(String language, boolean paperless) {}

    record Customer(
            long id,
            UUID publicId,
            String fullName,
            boolean isActive,
            Boolean newsletter,
            Integer permissions,
            Tier tier,
            Set<Tag> tags,
            Preferences preferences,
            BigDecimal creditLimit,
            LocalDate birthDate,
            Year memberSince,
            LocalTime callAfter,
            LocalDateTime createdAt,
            Instant updatedAt,
            Timestamp verifiedAt,
            Instant lastLogin,
            Integer loyalty,
            String country) {}
    /** The columns that need no schema. */
    record PlainCustomer(
            long id,
            UUID publicId,
            String fullName,
            boolean isActive,
            Boolean newsletter,
            Tier tier,
            Set<Tag> tags,
            JsonNode preferences,
            LocalDate birthDate,
            Year memberSince,
            Instant lastLogin) {}

    record Product(
            UUID id,
            String sku,
            String name,
            BigDecimal price,
            float weightKg,
            double rating,
            long stock,
            Duration leadTime,
            long ean,
            int packSize,
            List<String> sizes,
            boolean discontinued) {}

    record PlainProduct(UUID id, String sku, float weightKg, long stock, List<String> sizes, boolean discontinued) {}

    record Order(
            int id,
            long customerId,
            Status status,
            BigDecimal total,
            LocalDateTime placedAt,
            Instant paidAt,
            LocalDate deliverOn,
            String note) {}

    record PlainOrder(int id, long customerId, Status status, Instant paidAt, LocalDate deliverOn, String note) {}

    record LineKey(int orderId, int lineNo) {}

    record Line(int orderId, int lineNo, UUID productId, int quantity, BigDecimal unitPrice, BigDecimal discount) {}

    record PlainLine(int orderId, int lineNo, UUID productId, int quantity) {}

    record Cart(int id, long customerId, int items) {}

    record Address(String city, String country) {}

    record Buyer(
            String id,
            String fullName,
            boolean active,
            int visits,
            long points,
            BigDecimal creditLimit,
            Double score,
            Instant createdAt,
            UUID publicId,
            List<String> tags,
            Address address) {}

    record Item(String sku, int quantity, BigDecimal unitPrice, List<List<Integer>> batches) {}

    record Purchase(
            String id,
            String customerId,
            int storeId,
            Status status,
            Instant placedAt,
            BigDecimal total,
            List<Item> lines) {}

    record Article(String id, String name, BigDecimal price, int stock) {}

    record Store(long id, String city) {}

    record Sale(long id, String shop, int total) {}

    record Price(int id, String sku, int cents, Instant validFrom, Instant validTo) {}

    record SegmentName(int id, String name) {}

    record Segment(int id, String name, int[] memberIds, List<UUID> deviceIds, JsonNode rules) {}

    /** A value from the database's own dump, made with none of the code under test. */
    static Object dumped(JsonNode node, ResolvableType declared) {
        Class<?> type = ClassUtils.resolvePrimitiveIfNecessary(declared.toClass());
        if (type == JsonNode.class) {
            return node;
        }
        if (node.isMissingNode() || node.isNull()) {
            return declared.toClass() == boolean.class ? false : null;
        }

        if (type.isRecord()) {
            Object[] values = Stream.of(type.getRecordComponents())
                    .map(part -> dumped(column(node, part.getName()), ResolvableType.forType(part.getGenericType())))
                    .toArray();
            return BeanUtils.instantiateClass(type.getDeclaredConstructors()[0], values);
        }
        if (type == List.class) {
            return node.valueStream()
                    .map(one -> dumped(one, declared.getGeneric(0)))
                    .toList();
        }
        if (type == Set.class) {
            return Stream.of(StringUtils.commaDelimitedListToStringArray(node.asString()))
                    .map(name -> Tag.valueOf(name.toUpperCase(Locale.ROOT)))
                    .collect(Collectors.toSet());
        }
        if (node.isObject()) {
            return dumped(node.values().iterator().next(), declared);
        }
        return scalar(node.asString(), type);
    }

    private static JsonNode column(JsonNode row, String name) {
        return Stream.of(name, "_" + name, name.replaceAll("[A-Z]", "_$0").toLowerCase(Locale.ROOT))
                .filter(row::has)
                .findFirst()
                .map(row::get)
                .orElse(MissingNode.getInstance());
    }

    private static Object scalar(String text, Class<?> type) {
        String iso = text.replace(' ', 'T');
        return switch (type.getSimpleName()) {
            case "Boolean" -> text.equals("1") || text.equals("true");
            case "Long" -> new BigInteger(text).longValue(); // the connector cuts an unsigned one in the same way
            case "UUID" ->
                UUID.fromString(
                        text.endsWith("=")
                                ? HexFormat.of()
                                        .formatHex(Base64.getDecoder().decode(text))
                                        .replaceFirst("(.{8})(.{4})(.{4})(.{4})", "$1-$2-$3-$4-")
                                : text);
            case "Tier", "Status" ->
                DefaultConversionService.getSharedInstance()
                        .convert(text.toUpperCase(Locale.ROOT).replace('-', '_'), type);
            case "LocalDate" -> LocalDate.parse(text);
            case "Year" -> Year.parse(text);
            case "LocalTime" -> LocalTime.parse(text);
            case "LocalDateTime" -> LocalDateTime.parse(iso);
            case "Duration" -> Duration.parse(text.replaceFirst("(.*):(.*):(.*)", "PT$1H$2M$3S"));
            case "Timestamp" -> Timestamp.from(Instant.parse(iso + "Z"));
            case "Instant" ->
                text.equals("infinity")
                        ? Instant.MAX
                        : text.matches("-?[0-9]+")
                                ? Instant.ofEpochMilli(Long.parseLong(text))
                                : Instant.parse(text.contains(" ") ? iso + "Z" : text);
            default -> DefaultConversionService.getSharedInstance().convert(text, type);
        };
    }
}
