package dev.streamgauge.internal;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/** Lets other modules reach what a public class keeps out of its API. That class fills it in as it is initialised. */
public final class Friend<T> {
    private final Class<?> owner;
    private volatile @Nullable T access;

    public Friend(Class<?> owner) {
        this.owner = owner;
    }

    public void set(T access) {
        this.access = access;
    }

    public T get() {
        try {
            Class.forName(owner.getName(), true, owner.getClassLoader());
        } catch (ClassNotFoundException e) {
            throw new IllegalStateException(e);
        }
        return requireNonNull(access);
    }
}
