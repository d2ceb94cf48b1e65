package io.tributary.sample;

import org.springframework.util.Assert;

record Customer(String name, String country) {

    Customer {
        Assert.hasText(name, "A customer needs a name");
        Assert.hasText(country, "A customer needs a country");
    }
}
