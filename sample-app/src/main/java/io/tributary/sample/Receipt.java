package io.tributary.sample;

record Receipt(String orderId) {}
