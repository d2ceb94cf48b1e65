package io.tributary.sample;

record CustomerOrder(Order order, Customer customer) {}
