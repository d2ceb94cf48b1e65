package io.tributary.sample;

import java.math.BigDecimal;
import org.springframework.util.Assert;

record Product(String title, BigDecimal price) {

    Product {
        Assert.hasText(title, "A product needs a title");
        Assert.isTrue(
                price != null && price.signum() >= 0 && Math.abs(price.scale()) <= 4,
                "A product needs a price, with at most 4 decimals");
    }
}
