package io.tributary.internal.lifecycle;

/** Lifecycle phases. A higher one starts later and stops earlier; Boot drains HTTP at {@code MAX_VALUE - 1024}. */
public final class Phases {

    public static final int STREAMS = Integer.MAX_VALUE - 1025;
    public static final int CLIENT = Integer.MAX_VALUE - 3072;
    public static final int HOOKS = Integer.MAX_VALUE - 4096;

    private Phases() {}
}
